package scan

// Version is equal for two readings of a file that found the same text, or the same fault.
type Version struct {
	digest [32]byte
	fault  string
}

// Version identifies what was read.
func (f *File[T]) Version() Version {
	if f.Err != nil {
		return Version{fault: f.Err.Error()}
	}
	return Version{digest: f.digest}
}
