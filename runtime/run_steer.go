package runtime

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/runtime/internal/llm"
)

const (
	maxSteerBytes    = 1 << 20
	maxWaitingSteers = 64

	answerAgainPrompt = "(Only your last message is passed back, so end with the complete answer again.)"
)

// steering is a message on its way to a child. It leaves the inbox once: taken, or withdrawn.
type steering struct {
	item  *item
	inbox *inbox
	text  string
	// taken is closed by the child.
	taken chan struct{}
	// unwatched is set when nobody waits to hear of its fate.
	unwatched atomic.Bool
}

// inbox holds the messages for one item, oldest first.
type inbox struct {
	mu      sync.Mutex
	waiting []*steering
}

func (b *inbox) post(message *steering) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.waiting) == maxWaitingSteers {
		return false
	}
	b.waiting = append(b.waiting, message)
	return true
}

func (b *inbox) count() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.waiting)
}

func (b *inbox) takeAll() (taken []*steering) {
	b.mu.Lock()
	defer b.mu.Unlock()
	taken, b.waiting = b.waiting, nil
	return taken
}

// withdraw is false when the child has taken the message.
func (b *inbox) withdraw(message *steering) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	before := len(b.waiting)
	b.waiting = slices.DeleteFunc(b.waiting, func(other *steering) bool { return other == message })
	return len(b.waiting) < before
}

// Steer queues a message at once. The function returns when the child has it, or never will.
// When ctx ends first, the message is withdrawn.
func (e *Engine) Steer(ctx context.Context, params protocol.SteerParams) (func() (protocol.SteerResult, error), error) {
	r, err := e.runs.find(params.RunID)
	if err != nil {
		return nil, e.whyNotHere(params.RunID, err)
	}
	message, err := r.steer(params.Index, params.Message)
	if err != nil {
		return nil, err
	}
	return func() (protocol.SteerResult, error) {
		result, _ := message.await(ctx, nil)
		return result, nil
	}, nil
}

func (r *run) steer(index *int, text string) (*steering, error) {
	if strings.TrimSpace(text) == "" {
		return nil, invalid("message is empty").WithHint("say what the subagent should know or do")
	}
	if len(text) > maxSteerBytes {
		return nil, protocol.Errorf(protocol.CodeLimitExceeded, "message has %d bytes", len(text)).
			WithHint("use at most %d; put more in a file and name that", maxSteerBytes)
	}
	it, err := r.addressee(index)
	if err != nil {
		return nil, err
	}
	message := &steering{item: it, inbox: &r.inboxes[it.index], text: text, taken: make(chan struct{})}
	if it.instance == nil && !message.inbox.post(message) {
		return nil, protocol.Errorf(protocol.CodeLimitExceeded, "%d messages already wait for item %d", maxWaitingSteers, it.index).
			WithHint("send more when it has taken those")
	}
	return message, nil
}

func (r *run) addressee(index *int) (*item, error) {
	if index != nil {
		return r.item(*index)
	}
	if len(r.items) == 1 {
		return r.items[0], nil
	}
	running := slices.DeleteFunc(r.state().Items, func(it protocol.ItemState) bool { return it.Status != protocol.StatusRunning })
	if len(running) != 1 {
		return nil, invalid("index is needed, since run %s has %d items running", protocol.Quote(r.id), len(running)).
			WithHint("index is 0 to %d", len(r.items)-1)
	}
	return r.items[running[0].Index], nil
}

// await tells what became of the message. When patience fires first, the message goes on waiting.
func (s *steering) await(ctx context.Context, patience <-chan time.Time) (result protocol.SteerResult, waiting bool) {
	result.Index = s.item.index
	if instance := s.item.instance; instance != nil {
		result.Reason = fmt.Sprintf("the item runs in %s, which is given one task and no further messages; stop it and run a new task", instance.Title)
		return result, false
	}
	select {
	case <-s.taken:
	case <-s.item.ctx.Done():
	case <-ctx.Done():
	case <-patience:
		s.unwatched.Store(true)
		select {
		case <-s.taken:
		case <-s.item.ctx.Done():
		default:
			return result, true
		}
	}
	switch {
	case !s.inbox.withdraw(s):
		result.Delivered = true
	case s.item.ctx.Err() != nil:
		result.Reason = "the child ended before another model call"
	default:
		result.Reason = "the request was cancelled, and the message withdrawn"
	}
	return result, false
}

// steered says that a message waits, so the child's answer is not yet its last.
func (c *child) steered() bool { return c.run.inboxes[c.index].count() > 0 }

// takeSteering adds the waiting messages to the conversation. A model call must follow.
func (c *child) takeSteering() {
	messages := c.run.inboxes[c.index].takeAll()
	answered := c.lead == nil && len(messages) > 0 && c.messages[len(c.messages)-1].Role == llm.RoleAssistant
	for i, message := range messages {
		text := message.text
		if answered && i == len(messages)-1 {
			text += "\n\n" + answerAgainPrompt
		}
		c.append(llm.UserText(text))
		c.emit(protocol.Event{Type: protocol.EventSteered, Preview: startOf(c.run.profile.Redact(message.text))})
		close(message.taken)
	}
}

// noteUndelivered reports the messages whose sender was told that they still wait.
func (r *run) noteUndelivered(result *protocol.ItemResult) {
	box := &r.inboxes[result.Index]
	box.mu.Lock()
	defer box.mu.Unlock()
	if slices.ContainsFunc(box.waiting, func(message *steering) bool { return message.unwatched.Load() }) {
		result.Diagnostics = append(slices.Clip(result.Diagnostics), protocol.Diagnostic{
			Severity: protocol.SeverityWarning, Code: protocol.CodeNotDelivered,
			Message: fmt.Sprintf("item %d ended before a message reached it", result.Index),
		})
	}
}
