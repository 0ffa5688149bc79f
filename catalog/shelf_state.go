package catalog

import (
	"slices"

	"github.com/subagentd/subagentd/catalog/internal/activation"
	"github.com/subagentd/subagentd/catalog/profile"
	"github.com/subagentd/subagentd/protocol"
)

// setEnabled takes the lock itself, and returns the record as it is afterwards.
func (s *shelf[T]) setEnabled(params protocol.SwitchParams, p *profile.Profile) (r *record[T], err error) {
	// A request that is refused anyway makes no lock file.
	c, err := s.column(params.LevelParams, p)
	if err != nil {
		return nil, err
	}
	err = s.store.locked(func() error {
		if r, err = s.find(params.CapabilityParams, p); err != nil {
			return err
		}
		err = s.edit(r.root, r.ID, func(entry *activation.Entry) {
			if r.Level == protocol.LevelGlobal && c.project != "" {
				entry.Override(c.project, params.Enabled.On)
			} else {
				entry.Enabled = params.Enabled.On
			}
		})
		if err == nil {
			r, err = s.find(params.CapabilityParams, p)
		}
		return err
	})
	return r, err
}

// edit changes the state of one document. The caller holds the lock.
func (s *shelf[T]) edit(root Root, id string, change func(*activation.Entry)) error {
	return s.store.states[s.kind].Update(func(state *activation.State) { state.Edit(root.owner(), root.key(id), change) })
}

// forget drops the state of an id, so that a new document does not inherit an earlier one's. The
// caller holds the lock.
func (s *shelf[T]) forget(root Root, id string) error {
	return s.edit(root, id, func(entry *activation.Entry) { *entry = activation.Entry{} })
}

// prune drops the state of one level's documents that are gone. The caller holds the lock, so the
// scan here cannot miss a document that another process has just made and switched off.
func (s *shelf[T]) prune(params protocol.LevelParams, p *profile.Profile) error {
	c, err := s.column(params, p)
	if err != nil {
		return err
	}
	orphans := s.orphans(c)
	return s.store.states[s.kind].Update(func(state *activation.State) {
		state.Prune(c.owner(), func(key string) bool { return orphans[key] })
	})
}

func (c column[T]) owner() string {
	if c.level == protocol.LevelProject {
		return c.project
	}
	return ""
}

// orphans are the keys in a level's state whose documents are known to be gone.
func (s *shelf[T]) orphans(c column[T]) map[string]bool {
	orphans := map[string]bool{}
	for _, root := range c.roots {
		if root.Level != c.level || !root.complete() {
			continue
		}
		var documents []document[T]
		for _, file := range root.listing.Files {
			documents = append(documents, s.documents(file)...)
		}
		if s.bundles && slices.ContainsFunc(documents, func(doc document[T]) bool { return doc.invalid }) {
			continue
		}
		for key := range c.state.Entries(c.owner()) {
			if root.ownsKey(key) {
				orphans[key] = true
			}
		}
		for _, doc := range documents {
			delete(orphans, root.key(doc.id))
		}
	}
	return orphans
}
