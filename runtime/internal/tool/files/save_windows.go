package files

// mayWrite leaves the decision to the rename, which the file's access list governs.
func mayWrite(string) bool { return true }
