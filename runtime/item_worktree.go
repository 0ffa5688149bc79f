package runtime

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/subagentd/subagentd/catalog/disk"
	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/runtime/internal/tool/files"
	"github.com/subagentd/subagentd/runtime/internal/worktree"
)

// inspectLimit bounds how long git can take to describe a checkout.
const inspectLimit = 30 * time.Second

// worktreeSource is the checkout of one cwd, as the run found it. It is empty until inspectCheckouts.
type worktreeSource struct {
	worktree.Checkout
	dirty func() bool
}

// itemWorktree is zero for an item that works in the project itself.
type itemWorktree struct {
	source *worktreeSource
	// resumed names the worktree that a resumed child left.
	resumed string
	// onto is the branch of an earlier step to start from, or empty for HEAD.
	onto string
	tree *worktree.Tree
	// root stands in for the project in the permission table.
	root    string
	summary *protocol.Worktree
}

func (p *plan) planWorktree(planned *item, request protocol.Item) error {
	if cmp.Or(request.Isolation, p.params.Isolation) != protocol.IsolationWorktree && planned.worktree.resumed == "" {
		return nil
	}
	if !files.Within(p.root, planned.cwd) {
		return invalid("a worktree's cwd must be in the project").WithHint("pass %s as projectPath", planned.cwd)
	}
	if p.checkouts == nil {
		p.checkouts = map[string]*worktreeSource{}
	}
	if p.checkouts[planned.cwd] == nil {
		p.checkouts[planned.cwd] = new(worktreeSource)
	}
	planned.worktree.source = p.checkouts[planned.cwd]
	return nil
}

// inspectCheckouts is the part of planning that runs git, and so must not hold up other requests.
// A run that is stopped meanwhile passes, since none of its items will start.
func (r *run) inspectCheckouts() error {
	defer context.AfterFunc(r.engine.closing, r.interrupt)()
	git := worktree.NewGit(r.profile.Environ())
	for _, cwd := range slices.Sorted(maps.Keys(r.checkouts)) {
		ctx, cancel := context.WithTimeout(r.ctx, inspectLimit)
		checkout, err := git.Inspect(ctx, cwd)
		late := ctx.Err() != nil
		cancel()
		switch {
		case r.ctx.Err() != nil:
			return nil //nolint:nilerr // The items report it.
		case err != nil && late:
			return protocol.Errorf(protocol.CodeWorktree, "git did not answer within %s in %s", inspectLimit, cwd).WithHint("check that git status works there")
		case err != nil:
			return err
		}
		checkout.Top = disk.RealPath(checkout.Top)
		*r.checkouts[cwd] = worktreeSource{checkout, sync.OnceValue(func() bool {
			ctx, cancel := context.WithTimeout(r.ctx, inspectLimit)
			defer cancel()
			return git.Dirty(ctx, checkout)
		})}
	}
	return nil
}

// chainBranches has, for each repository, the branch that holds a chain's work so far.
type chainBranches map[string]string

// handOver lets a step build on the one before. Of several branches none is chosen, since merging them takes judgement.
func (b chainBranches) handOver(prior, step []*item) {
	left := map[string][]string{}
	for _, it := range prior {
		if tree := it.result.Worktree; tree != nil && tree.Changed && it.worktree.source != nil {
			left[it.worktree.source.Top] = append(left[it.worktree.source.Top], tree.Branch)
		}
	}
	for repository, branches := range left {
		if len(branches) == 1 {
			b[repository] = branches[0]
		}
	}
	for _, it := range step {
		if source := it.worktree.source; source != nil {
			it.worktree.onto = b[source.Top]
		}
	}
}

// recallFolder gives the cwd of a resumed child. One that left a worktree goes back into it.
func (it *item) recallFolder(recorded string) (cwd string) {
	it.worktree.resumed, cwd = worktree.Holding(recorded)
	return cwd
}

func (e *Engine) worktrees(env []string) worktree.Store {
	return worktree.Store{Dir: disk.RealPath(filepath.Join(e.realDataDir(), worktree.Folder)), Git: worktree.NewGit(env)}
}

// rootOf is the folder that counts as the project for an item.
func (r *run) rootOf(it *item) string { return cmp.Or(it.worktree.root, r.root) }

// enterWorktree moves the item to the same place in a worktree of its own, if it asked for one.
func (r *run) enterWorktree(it *item) error {
	source := it.worktree.source
	if source == nil {
		return nil
	}
	name := cmp.Or(it.worktree.resumed, fmt.Sprintf("%s-%d", r.key, it.index))
	tree, err := r.engine.worktrees(r.profile.Environ()).Open(it.ctx, name, r.id, it.index, source.Checkout, it.worktree.onto)
	if err != nil {
		return worktreeFault(err)
	}
	moved := func(folder string) string {
		if relative, err := filepath.Rel(source.Top, folder); err == nil && filepath.IsLocal(relative) {
			return filepath.Join(tree.Path, relative)
		}
		return tree.Path // The repository lies inside the project.
	}
	it.worktree.tree, it.worktree.root, it.cwd = tree, moved(r.root), moved(it.cwd)
	if disk.RealPath(it.cwd) != it.cwd {
		return protocol.Errorf(protocol.CodeWorktree, "the child's folder is a link in the worktree: %s leads to %s", it.cwd, disk.RealPath(it.cwd)).
			WithHint("commit it as a folder, or choose another cwd")
	}
	if source.dirty() {
		it.warnOfWorktree(source.Top, "the checkout has uncommitted changes, which the worktree lacks", "commit what the child should see")
	}
	// The folder may hold nothing that is committed.
	return worktreeFault(os.MkdirAll(it.cwd, 0o750))
}

// leaveWorktree keeps the item's work, however it ended.
func (it *item) leaveWorktree() {
	tree := it.worktree.tree
	if tree == nil {
		return
	}
	defer tree.Release()
	ctx := context.WithoutCancel(it.ctx)
	summary, err := tree.Save(ctx)
	if err == nil && !summary.Changed {
		if err = tree.Remove(ctx, true); err == nil {
			summary.Path, summary.Branch = "", ""
		}
	}
	if err != nil {
		it.warnOfWorktree(tree.Path, "the worktree was left as it is, and its branch may lack the work: "+err.Error(), "commit in that folder yourself")
	}
	it.worktree.summary = &summary
}

func (it *item) warnOfWorktree(path, message, hint string) {
	it.diagnostics = append(it.diagnostics, protocol.Diagnostic{
		Severity: protocol.SeverityWarning, Code: protocol.CodeWorktreeWarning, Path: path, Message: message, Hint: hint,
	})
}

// worktreeFault gives the file system's errors a code.
func worktreeFault(err error) error {
	if err != nil && protocol.AsError(err).Code == protocol.CodeInternal {
		return protocol.Errorf(protocol.CodeWorktree, "%v", err).WithHint("check that the disk has room and that you may write there")
	}
	return err
}
