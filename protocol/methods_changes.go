package protocol

// NotifyPluginChanged tells a settings page to refresh.
var NotifyPluginChanged = Notification[PluginChange]{
	"pluginChanged", "Say that a subagent, skill, MCP server or provider changed, through a request or on disk."}

func changeMethods() []MethodInfo {
	return []MethodInfo{NotifyPluginChanged.info()}
}
