package catalog

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/subagentd/subagentd/catalog/disk"
	"github.com/subagentd/subagentd/catalog/internal/activation"
	"github.com/subagentd/subagentd/protocol"
)

// layer is the definitions of one folder, or the builtins.
type layer struct {
	source      protocol.Source
	readOnly    bool
	definitions []*definition
	// entries are the switches and scopes of its files. Only the user's own folder has any.
	entries map[string]activation.Entry
	// diagnostics are about the folder itself.
	diagnostics []protocol.Diagnostic
}

// ranked is a row as one project sees it, and the document that it came from.
type ranked struct {
	protocol.Subagent
	definition *definition
}

// loader decides what wins. It does no I/O: documents in, snapshot out.
type loader struct {
	// maxSubagents is counted apart for each source; builtins don't count.
	maxSubagents int
	checkModel   func(name string) error
	hostTools    []string
	// project is a real path, or "" when only global scopes apply.
	project string

	snapshot Snapshot
	winners  map[string]*Subagent
	counts   map[protocol.Source]int
}

// load takes the layers strongest first, and changes none of them. rows are in that order too.
func (l loader) load(layers []layer) (snapshot *Snapshot, rows []*ranked) {
	l.winners, l.counts = map[string]*Subagent{}, map[protocol.Source]int{}
	for _, layer := range layers {
		l.snapshot.Diagnostics = append(l.snapshot.Diagnostics, layer.diagnostics...)
		for _, definition := range originalsFirst(layer.definitions) {
			definition = definition.knowing(l.hostTools)
			subagent := definition.Subagent
			subagent.Source, subagent.ReadOnly = layer.source, layer.readOnly
			entry := layer.entries[stateKey(subagent.Path)]
			subagent.Enabled, subagent.Scope = entry.On(""), *cmp.Or(entry.Scope, &subagent.Scope)
			l.snapshot.Diagnostics = append(l.snapshot.Diagnostics, definition.diagnostics...)
			if subagent.State = l.judge(&subagent); subagent.State == protocol.StateActive {
				l.chooseModel(&subagent, definition.modelLine)
				l.checkFallbacks(&subagent, definition.fallbackLine)
				l.winners[subagent.Name] = &subagent
				l.counts[subagent.Source]++
				l.snapshot.Subagents = append(l.snapshot.Subagents, &subagent)
			} else {
				l.snapshot.Inactive = append(l.snapshot.Inactive, subagent.Subagent)
			}
			rows = append(rows, &ranked{subagent.Subagent, definition})
		}
	}
	slices.SortFunc(l.snapshot.Subagents, func(a, b *Subagent) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortStableFunc(l.snapshot.Inactive, func(a, b protocol.Subagent) int { return cmp.Compare(a.Name, b.Name) })
	return &l.snapshot, rows
}

// originalsFirst lets reviewer.md beat "reviewer copy.md" when both say "name: reviewer".
func originalsFirst(definitions []*definition) []*definition {
	var originals, others []*definition
	for _, definition := range definitions {
		if definition.Name == handle(fileStem(definition.Path)) {
			originals = append(originals, definition)
		} else {
			others = append(others, definition)
		}
	}
	return append(originals, others...)
}

func (l *loader) judge(subagent *Subagent) protocol.State {
	if subagent.State == protocol.StateInvalid {
		return protocol.StateInvalid
	}
	winner := l.winners[subagent.Name]
	if winner != nil {
		subagent.ShadowedBy = &protocol.Winner{ID: winner.ID, Source: winner.Source, Path: winner.Path}
	}
	switch {
	case !subagent.Enabled:
		return protocol.StateDisabled
	case !covers(subagent.Scope, l.project):
		return protocol.StateOutOfScope
	case winner != nil && winner.Source == protocol.SourceReserved:
		l.warn(subagent, 0, protocol.Errorf(protocol.CodeConflict, "the name %q is reserved, so this file is not used", subagent.Name).
			WithHint("give it another name"))
		return protocol.StateShadowed
	case winner != nil:
		// Outranking a builtin or another tool's file is deliberate; a clash among equals is probably not.
		if winner.Source == subagent.Source && winner.ReadOnly == subagent.ReadOnly {
			l.warn(subagent, 0, protocol.Errorf(protocol.CodeConflict, "the name %q is taken by %s", subagent.Name, cmp.Or(winner.Path, "a builtin")).
				WithHint("give one of them another name"))
		}
		return protocol.StateShadowed
	}
	capped := subagent.Source == protocol.SourceUser || subagent.Source == protocol.SourceProject
	if capped && l.counts[subagent.Source] >= l.maxSubagents {
		l.warn(subagent, 0, protocol.Errorf(protocol.CodeLimitExceeded, "%q is not loaded: the limit is %d %s subagents", subagent.Name, l.maxSubagents, subagent.Source).
			WithHint("remove one, or raise limits.maxSubagents in the profile"))
		return protocol.StateOverLimit
	}
	return protocol.StateActive
}

func covers(scope protocol.Scope, project string) bool {
	return scope.Mode == protocol.ScopeGlobal ||
		project != "" && slices.ContainsFunc(scope.Projects, func(folder string) bool { return disk.Within(folder, project) })
}

// chooseModel keeps a name that doesn't resolve, so that a run fails rather than use another model.
func (l *loader) chooseModel(subagent *Subagent, line int) {
	var first *protocol.Error
	for i, name := range subagent.Models {
		err := l.checkModel(name)
		if err == nil {
			subagent.Model = &subagent.Models[i]
			return
		}
		first = cmp.Or(first, protocol.AsError(err))
	}
	if first != nil {
		l.warn(subagent, line, first)
	}
}

func (l *loader) warn(subagent *Subagent, line int, err *protocol.Error) {
	l.snapshot.Diagnostics = append(l.snapshot.Diagnostics, diagnose(protocol.SeverityWarning, subagent.Path, line, err))
}

func (l *loader) checkFallbacks(subagent *Subagent, line int) {
	for _, name := range subagent.FallbackModels {
		if err := l.checkModel(name); err != nil {
			l.warn(subagent, line, protocol.AsError(fmt.Errorf("a fallback model is left out: %w", err)))
		}
	}
}
