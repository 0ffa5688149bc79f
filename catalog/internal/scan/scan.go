// Package scan keeps the parsed documents of a folder up to date. A pass over an unchanged folder
// stats it and its documents; it lists and reads nothing.
package scan

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"io/fs"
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
	// never sees hidden entries, among which are editors' lock and swap files. The answer may
	// depend on the entry's name and type alone. A document in a subfolder is found in any letter case.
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
	slots   []slot[T]
	// stamp is the folder's own. While it is settled and the same, so are the folder's entries.
	stamp   stamp
	settled bool
}

// slot is an entry of the folder that is a subfolder, or may give a document.
type slot[T any] struct {
	entry, picked string
	isFolder      bool
	mark          mark[T]
}

// mark is the zero value where there is no document.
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
	// Stamps are taken before what they vouch for is read, so an edit in between shows on the next pass.
	now := time.Now()
	folder := openFolder(f.Path)
	defer folder.close()
	next, shared := *last, true
	var err error
	if stamp, reliable := folder.stamp(); !reliable || !last.settled || stamp != last.stamp {
		next.slots, err = f.slots(last.slots)
		next.stamp, next.settled, shared = stamp, reliable && err == nil && stamp.settledAt(now), false
	}
	for i := range next.slots {
		if mark := f.visit(folder, &next.slots[i], now); mark != next.slots[i].mark {
			if shared {
				next.slots, shared = slices.Clone(next.slots), false
			}
			next.slots[i].mark = mark
		}
	}
	old := last.listing
	if shared || old != nil && sameError(old.Err, err) && next.stamp == last.stamp && next.settled == last.settled && slices.Equal(next.slots, last.slots) {
		return last
	}
	listing := f.listing(next.slots, err)
	if old != nil && slices.Equal(old.Files, listing.Files) && slices.Equal(old.Subfolders, listing.Subfolders) && sameError(old.Err, err) {
		listing = old
	}
	return &pass[T]{listing, next.slots, next.stamp, next.settled}
}

// slots lists the folder, and carries over what is known of each document.
func (f *Folder[T]) slots(old []slot[T]) ([]slot[T], error) {
	if f.Only != "" {
		if old == nil {
			return []slot[T]{{entry: f.Only, picked: f.Only}}, nil
		}
		return slices.Clone(old), nil
	}
	entries, err := list(f.Path)
	slots := make([]slot[T], 0, len(entries))
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		next := slot[T]{entry: entry.Name(), picked: f.Pick(entry), isFolder: entry.IsDir()}
		for len(old) > 0 && old[0].entry < next.entry {
			old = old[1:]
		}
		if len(old) > 0 && old[0].picked == next.picked {
			next.mark = old[0].mark
		}
		if next.picked != "" || next.isFolder {
			slots = append(slots, next)
		}
	}
	return slots, err
}

func (f *Folder[T]) listing(slots []slot[T], err error) *Listing[T] {
	listing := &Listing[T]{Files: make([]*File[T], 0, len(slots)), Err: err}
	for _, slot := range slots {
		if slot.mark.file != nil {
			listing.Files = append(listing.Files, slot.mark.file)
		} else if slot.isFolder {
			listing.Subfolders = append(listing.Subfolders, filepath.Join(f.Path, slot.entry))
		}
	}
	return listing
}

func (f *Folder[T]) visit(folder openedFolder, slot *slot[T], now time.Time) mark[T] {
	name, old := slot.picked, slot.mark
	if name == "" {
		return mark[T]{}
	}
	stamp, err := folder.stampOf(name)
	if errors.Is(err, fs.ErrNotExist) && name != slot.entry {
		name = filepath.Join(slot.entry, Spelling(filepath.Join(f.Path, slot.entry), filepath.Base(name)))
		stamp, err = folder.stampOf(name)
	}
	if err == nil && old.settled && stamp == old.stamp && strings.HasSuffix(old.file.Path, name) {
		return old
	}
	path := f.Path + string(filepath.Separator) + name
	var text string
	if err == nil && f.Admit != nil {
		err = f.Admit(path)
	}
	if err == nil {
		text, err = textfile.Read(path, cmp.Or(f.MaxBytes, MaxBytes))
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		if !brokenLink(path) && !brokenLink(filepath.Join(f.Path, slot.entry)) {
			return mark[T]{}
		}
		err = ErrBrokenLink
	}
	file := &File[T]{Path: path, Err: err, digest: sha256.Sum256([]byte(text))}
	if old.file != nil && old.file.Path == path && old.file.digest == file.digest && sameError(old.file.Err, err) {
		file = old.file
	} else if err == nil {
		file.Value = f.Parse(path, text)
	}
	return mark[T]{file: file, stamp: stamp, settled: err == nil && stamp.settledAt(now)}
}

// Spelling returns the entry of folder that is name in any letter case, or else name.
func Spelling(folder, name string) string {
	entries, _ := os.ReadDir(folder) // Opening the document reports the same fault.
	spelling := name
	for _, entry := range entries {
		if entry.Name() == name {
			return name
		} else if strings.EqualFold(entry.Name(), name) {
			spelling = entry.Name()
		}
	}
	return spelling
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
