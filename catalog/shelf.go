package catalog

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"

	"github.com/subagentd/subagentd/catalog/internal/activation"
	"github.com/subagentd/subagentd/catalog/internal/scan"
	"github.com/subagentd/subagentd/catalog/profile"
	"github.com/subagentd/subagentd/protocol"
)

// shelfKind is what differs between the kinds that have a global and a project level.
type shelfKind[T any] struct {
	kind protocol.Kind
	// noun names one document in a message.
	noun string
	// invalid is the code of a file that can't be read.
	invalid protocol.ErrorCode
	// pick is as in [scan.Folder].
	pick func(entry fs.DirEntry) string
	// parse gives at least one document, an invalid one for a broken file.
	parse func(root Root, path, text string) []document[T]
	// idOf names a file that can't be read.
	idOf func(path string) string
	// bundles says that a file may hold several ids, so a broken one hides which of them exist.
	bundles bool
}

// document is one parsed capability, before it is ranked against the others.
type document[T any] struct {
	// name is the display name; it may be empty.
	id, name string
	invalid  bool
	// off says that the file itself switches it off, which only a project's override undoes.
	off         bool
	diagnostics []protocol.Diagnostic
	value       T
}

// record is a document as one project sees it. It is immutable.
type record[T any] struct {
	protocol.Capability
	name string
	root Root
	// value is the zero value when the file could not be read.
	value T
	// approved is the digest that the host approved, or "".
	approved string
}

// shelf holds one kind's documents at both levels, and decides which are in effect.
type shelf[T any] struct {
	shelfKind[T]
	store   *Store
	scanner rootScanner[[]document[T]]
	views   cache[string, *shelfView[T]]
}

// shelfView is a shelf as one project sees it. It is immutable, and empty while its state is unreadable.
type shelfView[T any] struct {
	// records are strongest first; active are those in effect, sorted by id.
	records, active []*record[T]
	diagnostics     []protocol.Diagnostic

	byLevel map[protocol.Level][]protocol.Diagnostic
	state   *activation.Reading
	roots   []scanned[[]document[T]]
}

func newShelf[T any](store *Store, kind shelfKind[T]) *shelf[T] {
	s := &shelf[T]{shelfKind: kind, store: store, scanner: rootScanner[[]document[T]]{store: store, pick: kind.pick, parse: kind.parse}}
	store.tracked[kind.kind] = s
	return s
}

// view reads the disk as it is now, and returns the same pointer while nothing changes. project is
// "" or a result of [ProjectRoot].
func (s *shelf[T]) view(project string, p *profile.Profile) *shelfView[T] {
	roots := s.scanner.scan(s.store.roots(s.kind, project, p))
	state := s.store.states[s.kind].Read()
	fresh := func(old *shelfView[T]) bool { return old.state == state && slices.Equal(old.roots, roots) }
	return s.views.get(project, fresh, func() *shelfView[T] {
		view := &shelfView[T]{state: state, roots: roots, byLevel: map[protocol.Level][]protocol.Diagnostic{}}
		if state.Fault != nil {
			view.diagnostics = append(view.diagnostics, s.store.withheld(s.kind, state.Fault))
			return view
		}
		for _, root := range roots {
			s.gather(view, root, project)
		}
		view.rank()
		return view
	})
}

func (s *shelf[T]) gather(view *shelfView[T], root scanned[[]document[T]], project string) {
	view.report(root.Level, root.diagnostics()...)
	entries := view.state.Entries(root.owner())
	for _, file := range root.files() {
		for _, doc := range s.documents(file) {
			view.report(root.Level, doc.diagnostics...)
			entry := entries[root.key(doc.id)]
			row := protocol.Capability{
				ID: doc.id, Level: root.Level, Source: root.rowSource(), Path: file.Path,
				ReadOnly: root.Source != "", Enabled: entry.On(project), State: protocol.StateActive,
			}
			if on, overridden := entry.Overrides[project]; overridden {
				row.ProjectOverride = &on
			} else if doc.off {
				row.Enabled = false
			}
			if doc.invalid {
				row.State = protocol.StateInvalid
			}
			view.records = append(view.records, &record[T]{row, doc.name, root.Root, doc.value, entry.Approved})
		}
	}
}

func (s *shelf[T]) documents(file *scan.File[[]document[T]]) []document[T] {
	if file.Err == nil {
		return file.Value
	}
	diagnostic := diagnose(protocol.SeverityError, file.Path, 0, readFault(s.invalid, "the file", file.Err))
	return []document[T]{{id: s.idOf(file.Path), invalid: true, diagnostics: []protocol.Diagnostic{diagnostic}}}
}

func (v *shelfView[T]) report(level protocol.Level, diagnostics ...protocol.Diagnostic) {
	v.diagnostics = append(v.diagnostics, diagnostics...)
	v.byLevel[level] = append(v.byLevel[level], diagnostics...)
}

// rank shadows first and filters after, so that switching a record off never uncovers another.
func (v *shelfView[T]) rank() {
	// Within a level only a winner shadows, but every record of the project shadows a global one.
	var project claims[T]
	winners := map[protocol.Level]*claims[T]{protocol.LevelProject: {}, protocol.LevelGlobal: {}}
	for _, r := range v.records {
		if r.State == protocol.StateInvalid {
			continue
		}
		winner := winners[r.Level].against(r)
		if r.Level == protocol.LevelProject {
			project.add(r)
		} else if above := project.against(r); winner == nil && above != nil {
			winners[r.Level].add(r)
			winner = above
		}
		if winner != nil {
			v.shadow(r, winner)
			continue
		}
		winners[r.Level].add(r)
		if r.Enabled {
			v.active = append(v.active, r)
		} else {
			r.State = protocol.StateDisabled
		}
	}
	slices.SortFunc(v.active, byID)
}

func (v *shelfView[T]) shadow(loser, winner *record[T]) {
	loser.State = protocol.StateShadowed
	loser.ShadowedBy = &protocol.Winner{ID: winner.ID, Source: winner.Source, Path: winner.Path}
	// Outranking another folder is deliberate; a clash within one is probably not.
	if winner.root == loser.root {
		fault := protocol.Errorf(protocol.CodeConflict, "%s is not loaded: %s has the same id or name", protocol.Quote(loser.ID), winner.Path).
			WithHint("rename or remove one of them")
		v.report(loser.Level, diagnose(protocol.SeverityWarning, loser.Path, 0, fault))
	}
}

func byID[T any](a, b *record[T]) int { return cmp.Compare(a.ID, b.ID) }

// claims remember the first record that had each id and each display name.
type claims[T any] struct {
	ids, names map[string]*record[T]
}

func (c *claims[T]) add(r *record[T]) {
	if c.ids == nil {
		c.ids, c.names = map[string]*record[T]{}, map[string]*record[T]{}
	}
	id, name := foldName(r.ID), foldName(cmp.Or(r.name, r.ID))
	c.ids[id], c.names[name] = cmp.Or(c.ids[id], r), cmp.Or(c.names[name], r)
}

func (c *claims[T]) against(r *record[T]) *record[T] {
	return cmp.Or(c.ids[foldName(r.ID)], c.names[foldName(cmp.Or(r.name, r.ID))])
}

// foldName makes ids or display names equal that differ only in letter case or outer spaces.
func foldName(name string) string {
	return strings.ToLower(strings.ToUpper(strings.TrimSpace(name)))
}
