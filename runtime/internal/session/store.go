package session

import (
	"bufio"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/subagentd/subagentd/protocol"
)

const maxIDBytes = 128

// Store knows which files are sessions. It is safe for concurrent use.
type Store struct {
	// own is written to. others hold other programs' sessions, at most one folder deep.
	own    string
	others []string
}

// NewStore takes the real paths of folders, which need not exist. It opens nothing.
func NewStore(own string, others ...string) *Store { return &Store{own: own, others: others} }

// CheckID refuses an id that could not be a file's name on every platform.
func CheckID(id string) error {
	foreign := func(r rune) bool {
		return (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && !strings.ContainsRune("-_.", r)
	}
	if len(id) > maxIDBytes || strings.ContainsFunc(id, foreign) || strings.HasPrefix(id, ".") || !filepath.IsLocal(id) {
		return protocol.Errorf(protocol.CodeInvalidParams, "%s is not a session id", protocol.Quote(id)).
			WithHint("an id has 1 to %d letters, digits, hyphens, underscores and dots, and no dot comes first", maxIDBytes)
	}
	return nil
}

// Find gives the real path of the session that a request names by path, or else by id.
// It is the gate between a request and the disk.
func (s *Store) Find(id, path string) (string, error) {
	if path == "" {
		return s.findID(id)
	}
	if !filepath.IsAbs(path) {
		return "", protocol.Errorf(protocol.CodeInvalidParams, "the session path %s is not absolute", protocol.Quote(path)).
			WithHint("give a path from childSession or session/list")
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil || filepath.Ext(resolved) != extension || !s.inFolders(resolved) && !s.isParent(resolved) {
		// One answer for all, which says nothing of a file that is none of our business.
		return "", protocol.Errorf(protocol.CodeNotFound, "there is no session at %s", protocol.Quote(path)).
			WithHint("a session is a %s file in %s, or the parent of a child there", extension, strings.Join(s.folders(), " or "))
	}
	return resolved, nil
}

func (s *Store) findID(id string) (string, error) {
	if err := CheckID(id); err != nil {
		return "", err
	}
	if path := filepath.Join(s.own, id+extension); isRegular(path) {
		return path, nil
	}
	paths, _ := s.paths() // An unreadable folder has no sessions to find.
	for _, path := range paths {
		if header, err := peek(path); err == nil && header.ID == id {
			return path, nil
		}
	}
	return "", protocol.Errorf(protocol.CodeNotFound, "there is no session %s", protocol.Quote(id)).WithHint("session/list names them")
}

func isRegular(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular()
}

func peek(path string) (Header, error) {
	file, err := openRegular(path)
	if err != nil {
		return Header{}, err
	}
	defer file.Close()
	header, _, err := readHeader(path, bufio.NewReaderSize(file, maxHeaderBytes))
	if header.ID != "" {
		err = nil
	}
	return header, err
}

func (s *Store) folders() []string { return append([]string{s.own}, s.others...) }

func (s *Store) inFolders(path string) bool {
	return slices.ContainsFunc(s.folders(), func(folder string) bool {
		relative, err := filepath.Rel(folder, path)
		return err == nil && filepath.IsLocal(relative)
	})
}

func (s *Store) isParent(path string) bool {
	own, _ := sessionsIn(s.own, 0)
	return slices.ContainsFunc(own, func(child string) bool {
		header, err := peek(child)
		return err == nil && header.ParentSession == path
	})
}

// paths lists what may be sessions. Links are not followed.
func (s *Store) paths() ([]string, []protocol.Diagnostic) {
	paths, diagnostics := sessionsIn(s.own, 0)
	for _, folder := range s.others {
		more, faults := sessionsIn(folder, 1)
		paths, diagnostics = append(paths, more...), append(diagnostics, faults...)
	}
	slices.Sort(paths)
	return slices.Compact(paths), diagnostics
}

func sessionsIn(folder string, depth int) (paths []string, diagnostics []protocol.Diagnostic) {
	entries, err := os.ReadDir(folder)
	if err != nil && !os.IsNotExist(err) {
		diagnostics = append(diagnostics, Diagnostic(folder, unreadable(err)))
	}
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if entry.Type() == fs.ModeDir && depth > 0 {
			more, faults := sessionsIn(path, depth-1)
			paths, diagnostics = append(paths, more...), append(diagnostics, faults...)
		} else if entry.Type().IsRegular() && filepath.Ext(path) == extension {
			paths = append(paths, path)
		}
	}
	return paths, diagnostics
}

// Diagnostic reports a fault that cost a session and nothing else.
func Diagnostic(path string, err error) protocol.Diagnostic {
	fault := protocol.AsError(err)
	return protocol.Diagnostic{Severity: protocol.SeverityWarning, Code: fault.Code, Message: fault.Message, Hint: fault.Hint, Path: path}
}
