package journal

import "os"

// gapsSuffix names an empty file beside a journal, since a full disk usually still takes one.
const gapsSuffix = ".gaps"

// NoteGap says that the run has gone on past a write that failed, here or in a child's session.
// Whoever resumes it then can't take the lack of a record for proof that nothing was done.
func (w *Writer) NoteGap() {
	if w != nil {
		_ = os.WriteFile(w.file.Name()+gapsSuffix, nil, 0o600) // The write that failed is the one to report.
	}
}

func hasGaps(path string) bool {
	_, err := os.Lstat(path + gapsSuffix)
	return err == nil
}

func remove(path string) error {
	err := os.Remove(path)
	if err == nil {
		_ = os.Remove(path + gapsSuffix) // There is seldom one.
	}
	return err
}
