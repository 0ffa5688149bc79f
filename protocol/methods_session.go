package protocol

// Methods that read sessions.
var (
	MethodSessionList = Method[SessionListParams, SessionList]{
		"session/list", "List sessions, newest first."}
	MethodSessionRead = Method[SessionReadParams, SessionPage]{
		"session/read", "Read a page of a session's entries, with its own and its children's usage."}
	MethodSessionChildren = Method[SessionLink, SessionChildren]{
		"session/children", "List a conversation's children and forks."}
)

func sessionMethods() []MethodInfo {
	return []MethodInfo{MethodSessionList.info(), MethodSessionRead.info(), MethodSessionChildren.info()}
}
