package protocol

// Methods about named instances of other agent products.
var (
	MethodProviderList = Method[Empty, ProviderList]{
		"provider/list", "List the product instances and the tools bound to them."}
	MethodProviderMount = Method[MountParams, MountResult]{
		"provider/mount", "Add a product instance, in memory only. No process starts."}
	MethodProviderUnmount = Method[UnmountParams, Empty]{
		"provider/unmount", "Remove an instance and its tools. Its runs go on."}
)

func providerMethods() []MethodInfo {
	return []MethodInfo{MethodProviderList.info(), MethodProviderMount.info(), MethodProviderUnmount.info()}
}
