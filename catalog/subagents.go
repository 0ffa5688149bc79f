package catalog

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/subagentd/subagentd/catalog/internal/activation"
	"github.com/subagentd/subagentd/catalog/profile"
	"github.com/subagentd/subagentd/protocol"
)

// maxNestedFolders bounds what a cloned repository can make each launch list.
const maxNestedFolders = 128

// subagentShelf follows the folders of subagent definitions.
type subagentShelf struct {
	store   *Store
	scanner rootScanner[*definition]
	views   cache[string, *subagentView]
}

// subagentView is the subagents of one project, and what they were made from. It is immutable.
type subagentView struct {
	*Snapshot
	// rows are active and inactive alike, strongest first.
	rows    []*ranked
	profile *profile.Profile
	state   *activation.Reading
	roots   []scanned[*definition]
}

func newSubagentShelf(store *Store) *subagentShelf {
	return &subagentShelf{store: store, scanner: rootScanner[*definition]{
		store: store,
		pick:  pickMarkdown,
		parse: func(root Root, path, text string) *definition {
			return parseDefinition(path, text, parseOptions{allToolsByDefault: root.Source != ""})
		},
	}}
}

func (s *subagentShelf) view(project string, p *profile.Profile) *subagentView {
	unmigrated := s.store.migrateLegacy()
	roots := s.scan(project, p)
	state := s.state().Read()
	fresh := func(old *subagentView) bool {
		return old.profile == p && old.state == state && slices.Equal(old.roots, roots)
	}
	return s.views.get(project, fresh, func() *subagentView {
		layers := []layer{{diagnostics: unmigrated}, {source: protocol.SourceReserved, readOnly: true, definitions: reserved()}}
		if state.Fault != nil {
			layers = append(layers, layer{diagnostics: []protocol.Diagnostic{s.store.withheld(protocol.KindSubagent, state.Fault)}})
		} else {
			for _, root := range roots {
				layers = append(layers, layerOf(root, roots, state.State))
			}
		}
		layers = append(layers, layer{source: protocol.SourceBuiltin, readOnly: true, definitions: builtins()})
		snapshot, rows := loader{maxSubagents: p.Limits.MaxSubagents, checkModel: p.CheckModel, project: project, hostTools: hostToolNames(p)}.load(layers)
		return &subagentView{snapshot, rows, p, state, roots}
	})
}

func (s *subagentShelf) state() *activation.File { return s.store.states[protocol.KindSubagent] }

func (s *subagentShelf) scan(project string, p *profile.Profile) []scanned[*definition] {
	var all []scanned[*definition]
	for _, root := range s.store.roots(protocol.KindSubagent, project, p) {
		all = append(all, s.tree(root)...)
	}
	return all
}

// tree scans a root and, if it is Claude Code's, the folders below it, since that tool reads them.
// Links to folders are not entered, so there is no loop.
func (s *subagentShelf) tree(root Root) []scanned[*definition] {
	tree := s.scanner.scan([]Root{root})
	for i := 0; i < len(tree) && root.Source == protocol.OptInClaude && !root.Off; i++ {
		for _, root.Path = range tree[i].listing.Subfolders {
			if len(tree) <= maxNestedFolders {
				tree = append(tree, s.scanner.scan([]Root{root})...)
			}
		}
	}
	return tree
}

// own returns ~/.agents/subagents. Its listing is nil when there is no home.
func (v *subagentView) own() scanned[*definition] {
	for _, root := range v.roots {
		if root.Source == "" {
			return root
		}
	}
	return scanned[*definition]{}
}

func pickMarkdown(entry fs.DirEntry) string {
	if extension := filepath.Ext(entry.Name()); strings.EqualFold(extension, ".md") || strings.EqualFold(extension, ".markdown") {
		return entry.Name()
	}
	return ""
}

func layerOf(root scanned[*definition], all []scanned[*definition], state *activation.State) layer {
	result := layer{source: root.rowSource(), readOnly: root.Source != "", diagnostics: root.diagnostics()}
	if root.Off {
		return result
	}
	if root.Source == "" {
		result.entries = state.Global
	}
	for _, path := range root.listing.Subfolders {
		fault := invalid("subfolders are not searched").WithHint("put each definition directly in %s", root.Path)
		if root.Source == protocol.OptInClaude {
			if slices.ContainsFunc(all, func(other scanned[*definition]) bool { return other.Path == path }) {
				continue
			}
			fault = protocol.Errorf(protocol.CodeLimitExceeded, "not searched: the limit is %d subfolders", maxNestedFolders).WithHint("merge some of them")
		}
		result.diagnostics = append(result.diagnostics, diagnose(protocol.SeverityInfo, path, 0, fault))
	}
	for _, file := range root.files() {
		if file.Err != nil {
			result.definitions = append(result.definitions, unreadableDefinition(file.Path, file.Err))
		} else {
			result.definitions = append(result.definitions, file.Value)
		}
	}
	return result
}

func hostToolNames(p *profile.Profile) []string {
	names := make([]string, len(p.HostTools))
	for i, tool := range p.HostTools {
		names[i] = tool.Name
	}
	return names
}
