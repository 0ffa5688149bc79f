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

// subagentShelf follows the folders of subagent definitions.
type subagentShelf struct {
	store   *Store
	scanner rootScanner[*definition]
	views   cache[string, *subagentView]
}

// subagentView is the subagents of one project, and what they were made from. It is immutable.
type subagentView struct {
	*Snapshot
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
	roots := s.scanner.scan(s.store.roots(protocol.KindSubagent, project, p))
	state := s.store.states[protocol.KindSubagent].Read()
	fresh := func(old *subagentView) bool {
		return old.profile == p && old.state == state && slices.Equal(old.roots, roots)
	}
	return s.views.get(project, fresh, func() *subagentView {
		layers := []layer{{diagnostics: unmigrated}}
		if state.Fault != nil {
			layers = append(layers, layer{diagnostics: []protocol.Diagnostic{s.store.withheld(protocol.KindSubagent, state.Fault)}})
		} else {
			for _, root := range roots {
				layers = append(layers, layerOf(root))
			}
		}
		layers = append(layers, layer{source: protocol.SourceBuiltin, readOnly: true, definitions: builtins()})
		snapshot := loader{maxSubagents: p.Limits.MaxSubagents, checkModel: p.CheckModel}.load(layers)
		return &subagentView{snapshot, p, state, roots}
	})
}

func pickMarkdown(entry fs.DirEntry) string {
	if extension := filepath.Ext(entry.Name()); strings.EqualFold(extension, ".md") || strings.EqualFold(extension, ".markdown") {
		return entry.Name()
	}
	return ""
}

func layerOf(root scanned[*definition]) layer {
	result := layer{source: root.rowSource(), readOnly: root.Source != "", diagnostics: root.diagnostics()}
	if root.Off {
		return result
	}
	for _, path := range root.listing.Subfolders {
		fault := invalid("subfolders are not searched").WithHint("put each definition directly in %s", root.Path)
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
