package protocol

// Context says what a child knows before its task.
type Context string

// Contexts.
const (
	// ContextFresh is the default: the child knows only its task.
	ContextFresh Context = "fresh"
	// ContextFork starts the child from a copy of the parent's conversation.
	ContextFork Context = "fork"
)

// Values lists the contexts.
func (Context) Values() []string { return []string{"fresh", "fork"} }

// ModelFromResumed is the model that a resumed child last used. Only the item and the call outrank it.
const ModelFromResumed ModelSource = "resumed"
