package catalog

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/subagentd/subagentd/catalog/internal/scan"
	"github.com/subagentd/subagentd/protocol"
)

// rootScanner keeps the parsed documents of one kind's roots up to date.
type rootScanner[T any] struct {
	store *Store
	pick  func(entry fs.DirEntry) string
	parse func(root Root, path, text string) T

	folders cache[Root, *scan.Folder[T]]
}

// scanned is a root at one moment. Two are equal while nothing in the root changes.
type scanned[T any] struct {
	Root
	// listing is nil for a root that is off.
	listing *scan.Listing[T]
	// unloaded says that a root that is off has documents.
	unloaded bool
}

func (r *rootScanner[T]) scan(roots []Root) []scanned[T] {
	all := make([]scanned[T], len(roots))
	for i, root := range roots {
		if all[i].Root = root; root.Off {
			all[i].unloaded = r.hasDocuments(root)
		} else {
			all[i].listing = r.folders.get(root, nil, func() *scan.Folder[T] { return r.follow(root) }).Scan()
		}
	}
	return all
}

func (r *rootScanner[T]) follow(root Root) *scan.Folder[T] {
	folder := &scan.Folder[T]{Path: root.Path, Pick: r.pick, Parse: func(path, text string) T { return r.parse(root, path, text) }}
	if root.File {
		folder.Path, folder.Only = filepath.Dir(root.Path), filepath.Base(root.Path)
	}
	if root.Level == protocol.LevelProject {
		folder.Admit = func(path string) error { return r.store.admit(root, path) }
	}
	return folder
}

// hasDocuments reads none: the user has not asked for them.
func (r *rootScanner[T]) hasDocuments(root Root) bool {
	exists := func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	}
	if root.File {
		return exists(root.Path)
	}
	entries, _ := os.ReadDir(root.Path)
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		if strings.HasPrefix(entry.Name(), ".") {
			return false
		}
		name := r.pick(entry)
		return name != "" && exists(filepath.Join(root.Path, name))
	})
}

// admit applies the link rule to an existing path in root. A project's MCP server file may also lead
// to one of the user's, since it never reaches a prompt.
func (s *Store) admit(root Root, path string) error {
	if root.Level != protocol.LevelProject {
		return nil
	}
	if root.Kind == protocol.KindMCP {
		if target, err := filepath.EvalSymlinks(path); err == nil && s.owns(target, "servers") {
			return nil
		}
	}
	if _, fault := s.projectDocument(root.base, path); fault != nil {
		return fault
	}
	return nil
}

// refusedLink returns the fault of a file that the link rule kept from being read, or nil.
func refusedLink(err error) *protocol.Error {
	if fault, ok := errors.AsType[*protocol.Error](err); ok && fault.Code == protocol.CodeLinkOutsideProject {
		return fault
	}
	return nil
}

// files returns the root's files, without those that the link rule skips.
func (s scanned[T]) files() []*scan.File[T] {
	if s.listing == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.listing.Files), func(file *scan.File[T]) bool { return refusedLink(file.Err) != nil })
}

// diagnostics say why the root, or a file in it, gave nothing.
func (s scanned[T]) diagnostics() []protocol.Diagnostic {
	if s.unloaded {
		fault := protocol.Errorf(protocol.CodeSourceOff, "not loaded: the source %q is off", s.Source).
			WithHint("add %s to sources in the profile, as in `sources: [%[1]s]`", s.Source)
		return []protocol.Diagnostic{diagnose(protocol.SeverityInfo, s.Path, 0, fault)}
	}
	if s.listing == nil {
		return nil
	}
	if s.listing.Err != nil {
		return []protocol.Diagnostic{diagnose(protocol.SeverityError, s.Path, 0, readFault(protocol.CodeUnreadable, "the folder", s.listing.Err))}
	}
	var diagnostics []protocol.Diagnostic
	for _, file := range s.listing.Files {
		if fault := refusedLink(file.Err); fault != nil {
			diagnostics = append(diagnostics, diagnose(protocol.SeverityWarning, file.Path, 0, fault))
		}
	}
	return diagnostics
}

// complete reports whether a document that the scan lacks is really gone.
func (s scanned[T]) complete() bool { return s.listing != nil && s.listing.Err == nil }
