package atomicfile

// syncFolder has nothing to do: NTFS journals renames.
func syncFolder(string) error { return nil }
