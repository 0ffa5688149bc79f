package catalog

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/subagentd/subagentd/catalog/internal/activation"
	"github.com/subagentd/subagentd/catalog/internal/scan"
	"github.com/subagentd/subagentd/catalog/profile"
	"github.com/subagentd/subagentd/protocol"
)

// Tracker finds the documents of one level that changed since it last told. It shares the store's
// scans, never writes, and is safe for concurrent use.
type Tracker struct {
	store   *Store
	project string
	profile atomic.Pointer[profile.Profile]

	mu   sync.Mutex
	told map[sighting]edition // guarded by mu
}

// sighting is one id in one file.
type sighting struct {
	kind     protocol.Kind
	source   protocol.OptInSource
	id, path string
}

// edition is what a sighting held.
type edition struct {
	version scan.Version
	// part is set in a file that may hold several ids, so that an edit to one leaves out the rest.
	part any
	// state may be changed by another sidecar.
	state activation.Entry
}

func (e edition) same(other edition) bool {
	return reflect.DeepEqual(e.state, other.state) &&
		(e.version == other.version || e.part != nil && reflect.DeepEqual(e.part, other.part))
}

// tracked is a kind's shelf, as a tracker sees it.
type tracked interface {
	sight(root Root, into map[sighting]edition)
	// candidates are the paths in a folder where a document is, or could be put.
	candidates(root Root) []string
}

// Track follows the project level of projectPath, a result of [ProjectRoot], or for "" the global
// level. It sees nothing before [Tracker.Use].
func (s *Store) Track(projectPath string) *Tracker {
	return &Tracker{store: s, project: projectPath, told: map[sighting]edition{}}
}

// Use sets the profile, and reports whether the sources differ from before. What a new source holds
// by now is taken as told.
func (t *Tracker) Use(p *profile.Profile) bool {
	if t.profile.Load() == p {
		return false
	}
	t.store.migrateLegacy()
	t.mu.Lock()
	defer t.mu.Unlock()
	old := t.profile.Swap(p)
	if old != nil && slices.Equal(old.Sources, p.Sources) {
		return false
	}
	kept := func(source protocol.OptInSource) bool {
		return old != nil && (source == "" || slices.Contains(old.Sources, source) && slices.Contains(p.Sources, source))
	}
	maps.DeleteFunc(t.told, func(at sighting, _ edition) bool { return !kept(at.source) })
	maps.Copy(t.told, t.look(func(root Root) bool { return !kept(root.Source) }))
	return true
}

// Differs reports whether [Tracker.Changes] would find any.
func (t *Tracker) Differs() bool {
	now := t.look(nil)
	t.mu.Lock()
	defer t.mu.Unlock()
	return !maps.EqualFunc(t.told, now, edition.same)
}

// Changes returns one change for each id that was added, edited or removed, and takes them as told.
func (t *Tracker) Changes() []protocol.PluginChange {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := t.look(nil)
	var changes []protocol.PluginChange
	for _, side := range [][2]map[sighting]edition{{t.told, now}, {now, t.told}} {
		for at, edition := range side[0] {
			if other, found := side[1][at]; !found || !edition.same(other) {
				changes = append(changes, protocol.PluginChange{Kind: at.kind, ID: at.id, Level: t.level(), ProjectPath: t.project})
			}
		}
	}
	t.told = now
	slices.SortFunc(changes, func(a, b protocol.PluginChange) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.ID, b.ID))
	})
	return slices.Compact(changes)
}

// Accept takes the present state of one id as told.
func (t *Tracker) Accept(kind protocol.Kind, id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.DeleteFunc(t.told, func(at sighting, _ edition) bool { return at.kind == kind && at.id == id })
	for at, edition := range t.look(func(root Root) bool { return root.Kind == kind }) {
		if at.id == id {
			t.told[at] = edition
		}
	}
}

// Paths lists the folders and files whose change could matter, relative to the folder that they
// are found from. They need not exist, and may be links.
func (t *Tracker) Paths() map[string][]string {
	paths := map[string][]string{}
	for _, root := range t.roots() {
		all := []string{root.Path}
		if !root.File {
			all = append(all, t.store.tracked[root.Kind].candidates(root)...)
		}
		for _, path := range all {
			if relative, err := filepath.Rel(root.base, path); err == nil {
				paths[root.base] = append(paths[root.base], relative)
				// A nearer folder would take the place of one above the project.
				if t.project != "" && root.base != t.project && path == root.Path {
					paths[t.project] = append(paths[t.project], relative)
				}
			}
		}
	}
	for _, state := range t.store.states {
		folder, name := filepath.Split(state.Path)
		paths[folder] = append(paths[folder], name)
	}
	return paths
}

func (t *Tracker) level() protocol.Level {
	if t.project == "" {
		return protocol.LevelGlobal
	}
	return protocol.LevelProject
}

func (t *Tracker) roots() []Root {
	p := t.profile.Load()
	if p == nil {
		return nil
	}
	return slices.DeleteFunc(t.store.Roots(t.project, p), func(root Root) bool {
		return root.Off || root.Level != t.level() || t.store.tracked[root.Kind] == nil
	})
}

// look reads the roots that are wanted, or with nil all.
func (t *Tracker) look(wanted func(Root) bool) map[sighting]edition {
	now := map[sighting]edition{}
	for _, root := range t.roots() {
		if wanted == nil || wanted(root) {
			t.store.tracked[root.Kind].sight(root, now)
		}
	}
	return now
}

func (s *subagentShelf) sight(root Root, into map[sighting]edition) {
	entries := s.store.states[root.Kind].Read().Entries(root.owner())
	for _, folder := range s.tree(root) {
		for _, file := range folder.files() {
			id := handle(fileStem(file.Path))
			if file.Err == nil {
				id = file.Value.ID
			}
			into[sighting{root.Kind, root.Source, id, file.Path}] = edition{version: file.Version(), state: entries[root.key(stateKey(file.Path))]}
		}
	}
}

func (s *shelf[T]) sight(root Root, into map[sighting]edition) {
	entries := s.store.states[root.Kind].Read().Entries(root.owner())
	for _, file := range s.scanner.scan([]Root{root})[0].files() {
		for _, doc := range s.documents(file) {
			found := edition{version: file.Version(), state: entries[root.key(doc.id)]}
			if s.bundles && !doc.invalid {
				found.part = doc.value
			}
			into[sighting{root.Kind, root.Source, doc.id, file.Path}] = found
		}
	}
}

func (s *subagentShelf) candidates(root Root) []string {
	var paths []string
	for _, folder := range s.tree(root) {
		if folder.Path != root.Path {
			paths = append(paths, folder.Path)
		}
		paths = append(paths, s.scanner.candidates(folder.Root)...)
	}
	return paths
}

func (s *shelf[T]) candidates(root Root) []string { return s.scanner.candidates(root) }

func (r *rootScanner[T]) candidates(root Root) []string {
	entries, _ := os.ReadDir(root.Path) // A scan reports a folder that can't be read.
	var paths []string
	for _, entry := range entries {
		// A plain file is covered by its folder.
		if entry.Type().IsRegular() || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		if name := r.pick(entry); name != "" {
			paths = append(paths, filepath.Join(root.Path, name))
		}
	}
	// A skill's file may be spelt in another case.
	for _, file := range r.scan([]Root{root})[0].files() {
		if filepath.Dir(file.Path) != root.Path {
			paths = append(paths, file.Path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
