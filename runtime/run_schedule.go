package runtime

import (
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/subagentd/subagentd/protocol"
)

// maxTaskBytes bounds a task after the prior step's output has been put in.
const maxTaskBytes = 32 << 20

func (r *run) runSteps() {
	if first := r.items[0]; first.lead != nil {
		r.runItem(first) // It takes no slot, since its children need them.
		return
	}
	branches := chainBranches{}
	for i, step := range r.steps {
		if i > 0 {
			handOver(outputOf(r.steps[i-1]), r.params.Placeholder, step)
			branches.handOver(r.steps[i-1], step)
		}
		r.runStep(step)
		if stopped := slices.IndexFunc(step, func(it *item) bool { return !it.result.Status.Answered() }); stopped >= 0 {
			r.skip(slices.Concat(r.steps[i+1:]...), step[stopped])
			return
		}
	}
}

func (r *run) runStep(items []*item) {
	width := r.profile.Limits.BatchSize
	if r.params.Schedule == protocol.ScheduleRolling {
		r.runTogether(items, width)
		return
	}
	for batch := range slices.Chunk(items, width) {
		r.runTogether(batch, width)
	}
}

// runTogether starts items in order, at most width at a time. The group has no shared
// context, because a failed item must leave its siblings running.
func (r *run) runTogether(items []*item, width int) {
	var group errgroup.Group
	group.SetLimit(width)
	queued := make(chan struct{})
	for _, it := range items {
		group.Go(func() error {
			slot := r.engine.children.Queue(r.profile.Limits.MaxChildren)
			defer slot.Release()
			queued <- struct{}{}
			slot.Wait(it.ctx)
			r.engine.turnstile.Pass()
			r.runItem(it)
			return nil
		})
		<-queued
	}
	_ = group.Wait() // Each outcome is on its item.
}

// handOver puts the prior output in each task, in one pass, so that it is never read as a placeholder.
func handOver(previous, placeholder string, items []*item) {
	pairs := []string{"<previous>", previous, "{previous}", previous}
	if placeholder != "" {
		pairs = []string{placeholder, previous}
	}
	replacer := strings.NewReplacer(pairs...)
	for _, it := range items {
		uses := 0
		for pair := range slices.Chunk(pairs, 2) {
			uses += strings.Count(it.task, pair[0])
		}
		if size := len(it.task) + uses*len(previous); size > maxTaskBytes {
			it.stop(protocol.Errorf(protocol.CodeLimitExceeded, "with the prior step's output the task would have %d MiB", size>>20).
				WithHint("the limit is %d MiB; have that step write a file and pass on its path", maxTaskBytes>>20))
			continue
		}
		it.task = replacer.Replace(it.task)
	}
}

func (r *run) skip(items []*item, stopped *item) {
	cause := protocol.Errorf(protocol.CodeSkipped, "the chain stopped at item %d (%s), whose status is %s",
		stopped.index, stopped.result.Agent, stopped.result.Status)
	for _, it := range items {
		r.finishItem(it, outcome{status: protocol.StatusSkipped, err: cause}, 0)
	}
}
