package catalog

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/subagentd/subagentd/catalog/internal/scan"
	"github.com/subagentd/subagentd/catalog/profile"
	"github.com/subagentd/subagentd/protocol"
)

// maxCachedProjects bounds the memory of a sidecar that lives for months.
const maxCachedProjects = 256

// Store reads one user's documents. It is safe for concurrent use.
type Store struct {
	home    string
	dataDir string
	// userFolders are strongest first.
	userFolders []*subagentFolder

	mu       sync.Mutex
	projects map[string]cachedSnapshot // guarded by mu
}

// cachedSnapshot is a snapshot and everything that it was made from.
type cachedSnapshot struct {
	profile  *profile.Profile
	listings []*scan.Listing[*definition]
	snapshot *Snapshot
}

// NewStore does no I/O. With an empty home, only the builtins load.
func NewStore(home, dataDir string) *Store {
	store := &Store{home: home, dataDir: dataDir, projects: map[string]cachedSnapshot{}}
	if home != "" {
		own := newSubagentFolder(filepath.Join(home, ".agents", "subagents"), protocol.SourceUser, parseOptions{})
		own.writable = true
		store.userFolders = append(store.userFolders, own)
	}
	return store
}

// Snapshot reads the disk as it is now. projectPath is "" or a result of [ProjectRoot]. While
// neither the documents nor the profile pointer change, it returns the same pointer.
func (s *Store) Snapshot(projectPath string, p *profile.Profile) (*Snapshot, error) {
	if projectPath != "" && !filepath.IsAbs(projectPath) {
		return nil, protocol.Errorf(protocol.CodeInvalidParams, "projectPath %s is not absolute", protocol.Quote(projectPath)).
			WithHint("resolve it with ProjectRoot")
	}
	listings := make([]*scan.Listing[*definition], len(s.userFolders))
	for i, folder := range s.userFolders {
		listings[i] = folder.Scan()
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	cached, known := s.projects[projectPath]
	if known && cached.profile == p && slices.Equal(cached.listings, listings) {
		return cached.snapshot, nil
	}
	var layers []layer
	for i, folder := range s.userFolders {
		layers = append(layers, folder.layer(listings[i]))
	}
	layers = append(layers, layer{source: protocol.SourceBuiltin, readOnly: true, definitions: builtins()})
	snapshot := loader{maxSubagents: p.Limits.MaxSubagents, checkModel: p.CheckModel}.load(layers)
	if !known && len(s.projects) >= maxCachedProjects {
		clear(s.projects)
	}
	s.projects[projectPath] = cachedSnapshot{p, listings, snapshot}
	return snapshot, nil
}

// subagentFolder is a folder of definitions, and whose it is.
type subagentFolder struct {
	scan.Folder[*definition]
	source   protocol.Source
	writable bool
}

func newSubagentFolder(path string, source protocol.Source, options parseOptions) *subagentFolder {
	return &subagentFolder{source: source, Folder: scan.Folder[*definition]{
		Path:  path,
		Pick:  pickMarkdown,
		Parse: func(path, text string) *definition { return parseDefinition(path, text, options) },
	}}
}

func pickMarkdown(entry fs.DirEntry) string {
	if extension := filepath.Ext(entry.Name()); strings.EqualFold(extension, ".md") || strings.EqualFold(extension, ".markdown") {
		return entry.Name()
	}
	return ""
}

func (f *subagentFolder) layer(listing *scan.Listing[*definition]) layer {
	result := layer{source: f.source, readOnly: !f.writable}
	if listing.Err != nil {
		fault := readFault(protocol.CodeUnreadable, "the folder", listing.Err)
		result.diagnostics = append(result.diagnostics, diagnose(protocol.SeverityError, f.Path, 0, fault))
	}
	for _, path := range listing.Subfolders {
		fault := invalid("subfolders are not searched").WithHint("put each definition directly in %s", f.Path)
		result.diagnostics = append(result.diagnostics, diagnose(protocol.SeverityInfo, path, 0, fault))
	}
	for _, file := range listing.Files {
		if file.Err != nil {
			result.definitions = append(result.definitions, unreadableDefinition(file.Path, file.Err))
		} else {
			result.definitions = append(result.definitions, file.Value)
		}
	}
	return result
}
