package files

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/subagentd/subagentd/runtime/internal/tool"
)

type intent int

const (
	reading intent = iota
	writing
)

// target is where a path leads, and what it takes to go there.
type target struct {
	path   string
	access tool.Access
	reason string
}

// protectedNames hold hooks, servers and prompts: writing one amounts to running code.
func protectedNames() []string {
	return []string{".git", ".agents", ".pi", ".claude", ".codex", ".mcp.json"}
}

// Within says whether path is root or lies below it. It compares names only,
// so both must be absolute and free of links.
func Within(root, path string) bool {
	relative, err := filepath.Rel(root, path)
	return err == nil && root != "" && relative != ".." && !strings.HasPrefix(relative, ".."+separator)
}

func (w Workspace) classify(given string, use intent) (target, error) {
	if use == writing && (given == "" || strings.HasSuffix(filepath.ToSlash(given), "/")) {
		return target{}, errors.New(`field "path" must name a file, such as src/main.go`)
	}
	spelt, err := w.absolute(given)
	if err != nil {
		return target{}, err
	}
	path, err := resolve(spelt)
	if err != nil {
		return target{}, fmt.Errorf("%s: %s", printable(given), explain(err))
	}
	holds := func(folder string) bool { return Within(folder, path) }
	switch {
	case use == reading && (holds(w.Root) || w.Readable != nil && w.Readable(path)):
		return target{path: path, access: tool.ReadInside}, nil
	case !holds(w.Root):
		return target{path, tool.Outside, printable(path) + " is outside the project"}, nil
	}
	if name := w.protectedBy(filepath.Clean(spelt), path); name != "" {
		return target{path, tool.Outside, fmt.Sprintf("%s is protected: writes to %s count as outside the project", printable(path), name)}, nil
	}
	return target{path: path, access: tool.WriteInside}, nil
}

// protectedBy returns the protected name that covers a write, or "". The name
// may be in the path as spelt, in the real one, or be a link beside one of its folders.
func (w Workspace) protectedBy(spelt, path string) string {
	for _, candidate := range []string{path, spelt} {
		relative, err := filepath.Rel(w.Root, candidate)
		if err != nil {
			continue
		}
		for part := range strings.SplitSeq(relative, separator) {
			for _, name := range protectedNames() {
				if strings.EqualFold(essence(part), name) {
					return name
				}
			}
		}
	}
	for folder := path; folder != filepath.Dir(folder) && Within(w.Root, filepath.Dir(folder)); {
		folder = filepath.Dir(folder)
		for _, name := range protectedNames() {
			link := filepath.Join(folder, name)
			if _, isLink := readLink(link); !isLink {
				continue
			}
			if linked, err := resolve(link); err == nil && Within(strings.ToLower(linked), strings.ToLower(path)) {
				return name
			}
		}
	}
	return ""
}

// essence drops what some file system ignores in a name: on Windows a stream
// and trailing dots and spaces, on HFS+ the invisible formatting characters.
func essence(name string) string {
	name, _, _ = strings.Cut(name, ":")
	return strings.TrimRight(strings.Map(func(r rune) rune {
		if r >= 0x200c && r <= 0x200f || r >= 0x202a && r <= 0x202e || r >= 0x206a && r <= 0x206f || r == 0xfeff {
			return -1
		}
		return r
	}, name), ". ")
}
