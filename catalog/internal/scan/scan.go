// Package scan keeps the parsed documents of a folder up to date. A pass over an unchanged folder
// lists it and stats its documents; it reads none.
package scan

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/subagentd/subagentd/catalog/internal/textfile"
)

// MaxBytes is the size of the largest document.
const MaxBytes = 1 << 20

// ErrBrokenLink says that a document is a link to nothing.
var ErrBrokenLink = errors.New("the link's target does not exist")

// File is one document. It is immutable.
type File[T any] struct {
	Path string
	// Value is the zero value when Err is set.
	Value T
	Err   error

	digest [sha256.Size]byte
}

// Listing is a folder at one moment. It is immutable.
type Listing[T any] struct {
	// Files are sorted by the name of their entry in the folder.
	Files []*File[T]
	// Subfolders are the paths of the folders that gave no document.
	Subfolders []string
	// Err says that the folder could not be listed, which is not the same as being empty. A
	// folder that does not exist is empty.
	Err error
}

// Folder follows one folder. Set its fields before the first Scan, and don't copy it after.
type Folder[T any] struct {
	Path string
	// Pick returns the document that an entry stands for, relative to Path, or "" for none. It
	// never sees hidden entries, among which are editors' lock and swap files.
	Pick func(entry fs.DirEntry) string
	// Parse is given decoded text, and is called again only when that text changes.
	Parse func(path, text string) T
	// Only, if set, names the one document to follow, which may be hidden. Pick is then unused.
	Only string
	// Admit, if set, is asked before each read. Its error becomes the file's.
	Admit func(path string) error
	// MaxBytes, if set, replaces the package's limit.
	MaxBytes int64

	last atomic.Pointer[pass[T]]
}

type pass[T any] struct {
	listing *Listing[T]
	// marks are keyed by what Pick returned.
	marks map[string]mark[T]
}

type mark[T any] struct {
	file  *File[T]
	stamp stamp
	// settled says that any later edit will change the stamp.
	settled bool
}

// Scan reads the folder as it is now. It returns the same pointer until a document's text or the
// set of documents changes, and is safe for concurrent use.
func (f *Folder[T]) Scan() *Listing[T] {
	for {
		last := f.last.Load()
		// A caller that loses the race starts from the winner's pass, so that both agree.
		if next := f.scan(last); next == last || f.last.CompareAndSwap(last, next) {
			return next.listing
		}
	}
}

func (f *Folder[T]) scan(last *pass[T]) *pass[T] {
	if last == nil {
		last = &pass[T]{}
	}
	var entries []fs.DirEntry
	var err error
	if f.Only == "" {
		entries, err = list(f.Path)
	}
	listing := &Listing[T]{Files: make([]*File[T], 0, len(entries)), Err: err}
	marks := make(map[string]mark[T], len(entries))
	if mark, found := f.visit(f.Only, last.marks[f.Only]); found {
		marks[f.Only] = mark
		listing.Files = append(listing.Files, mark.file)
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		name := f.Pick(entry)
		if mark, found := f.visit(name, last.marks[name]); found {
			marks[name] = mark
			listing.Files = append(listing.Files, mark.file)
		} else if entry.IsDir() {
			listing.Subfolders = append(listing.Subfolders, filepath.Join(f.Path, entry.Name()))
		}
	}
	old := last.listing
	if old == nil || !slices.Equal(old.Files, listing.Files) || !slices.Equal(old.Subfolders, listing.Subfolders) || !sameError(old.Err, err) {
		return &pass[T]{listing, marks}
	}
	if maps.Equal(last.marks, marks) {
		return last
	}
	return &pass[T]{old, marks}
}

func (f *Folder[T]) visit(name string, old mark[T]) (next mark[T], found bool) {
	if name == "" {
		return next, false
	}
	path := f.Path + string(filepath.Separator) + name
	// The stamp is taken before the read, so an edit between them shows on the next pass.
	stamp, err := stampOf(path)
	if err == nil && old.settled && stamp == old.stamp {
		return old, true
	}
	now := time.Now()
	var text string
	if err == nil && f.Admit != nil {
		err = f.Admit(path)
	}
	if err == nil {
		text, err = textfile.Read(path, cmp.Or(f.MaxBytes, MaxBytes))
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		if _, notLink := os.Readlink(path); notLink != nil {
			return next, false
		}
		err = ErrBrokenLink
	}
	file := &File[T]{Path: path, Err: err, digest: sha256.Sum256([]byte(text))}
	if old.file != nil && old.file.digest == file.digest && sameError(old.file.Err, err) {
		file = old.file
	} else if err == nil {
		file.Value = f.Parse(path, text)
	}
	return mark[T]{file: file, stamp: stamp, settled: err == nil && stamp.settledAt(now)}, true
}

func list(path string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(path)
	if errors.Is(err, fs.ErrNotExist) {
		// A link to a drive that is not mounted hides documents that still exist.
		if brokenLink(path) || brokenLink(filepath.Dir(path)) {
			return nil, ErrBrokenLink
		}
		return nil, nil
	}
	return entries, err
}

func brokenLink(path string) bool {
	if _, notLink := os.Readlink(path); notLink != nil {
		return false
	}
	_, err := os.Stat(path)
	return err != nil
}

func sameError(a, b error) bool {
	return (a == nil) == (b == nil) && (a == nil || a.Error() == b.Error())
}
