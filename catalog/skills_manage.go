package catalog

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/subagentd/subagentd/catalog/internal/atomicfile"
	"github.com/subagentd/subagentd/catalog/internal/frontmatter"
	"github.com/subagentd/subagentd/catalog/internal/scan"
	"github.com/subagentd/subagentd/catalog/internal/textfile"
	"github.com/subagentd/subagentd/catalog/profile"
	"github.com/subagentd/subagentd/protocol"
)

// ListSkills returns every skill of one level, and prunes the state of those that are gone.
func (s *Store) ListSkills(params protocol.LevelParams, p *profile.Profile) (protocol.SkillList, error) {
	records, diagnostics, err := s.skills.list(params, p)
	return protocol.SkillList{Skills: skillRows(records), Diagnostics: diagnostics}, err
}

// ActiveSkills returns the skills in effect for a project.
func (s *Store) ActiveSkills(params protocol.ProjectParams, p *profile.Profile) (protocol.SkillList, error) {
	c, err := s.skills.column(protocol.LevelParams{ProjectPath: params.ProjectPath}, p)
	if err != nil {
		return protocol.SkillList{}, err
	}
	return protocol.SkillList{Skills: skillRows(c.active), Diagnostics: append([]protocol.Diagnostic{}, c.diagnostics...)}, nil
}

// FindSkill returns one row, whatever its state.
func (s *Store) FindSkill(params protocol.CapabilityParams, p *profile.Profile) (protocol.Skill, error) {
	return skillOrError(s.skills.find(params, p))
}

func skillOrError(r *record[skillHeader], err error) (protocol.Skill, error) {
	if err != nil {
		return protocol.Skill{}, err
	}
	return skillRow(r), nil
}

// ReadSkill returns a row and its body.
func (s *Store) ReadSkill(params protocol.CapabilityParams, p *profile.Profile) (protocol.SkillDocument, error) {
	r, err := s.skills.find(params, p)
	if err != nil {
		return protocol.SkillDocument{}, err
	}
	body, err := s.skill(r).Load()
	return protocol.SkillDocument{Skill: skillRow(r), Body: body}, err
}

// SetSkillEnabled switches a skill, and leaves its document alone.
func (s *Store) SetSkillEnabled(params protocol.SwitchParams, p *profile.Profile) (protocol.Skill, error) {
	return skillOrError(s.skills.setEnabled(params, p))
}

// CreateSkill writes <id>/SKILL.md, the form that other tools read too.
func (s *Store) CreateSkill(params protocol.SkillCreateParams, p *profile.Profile) (protocol.Skill, error) {
	name, body := params.ID, ""
	if params.Name != nil {
		name = cmp.Or(strings.TrimSpace(*params.Name), name)
	}
	if params.Body != nil {
		body = *params.Body
	}
	id := cmp.Or(params.ID, handle(name))
	if id == "" {
		return protocol.Skill{}, skillFault("no id can be made of the name %s", protocol.Quote(name)).
			WithHint("give an id, or a name with a letter from a to z or a digit")
	}
	params.Name = &name
	data, err := frontmatter.Render(skillChanges(params.SkillFields), body)
	if err != nil {
		return protocol.Skill{}, skillFault("cannot write the skill: %v", err)
	}
	doc, err := checkSkill(filepath.Join(id, skillFileName), data)
	if err != nil {
		return protocol.Skill{}, err
	}
	return s.addSkill(params.LevelParams, p, id, doc.name, func(root string) (string, error) {
		return publishSkillFolder(root, id, func(draft string) error {
			return atomicfile.Create(filepath.Join(draft, skillFileName), data, 0o644)
		})
	})
}

// UpdateSkill changes the given fields, and keeps every other key, comment and the body.
func (s *Store) UpdateSkill(params protocol.SkillUpdateParams, p *profile.Profile) (skill protocol.Skill, err error) {
	err = s.locked(func() error {
		r, err := s.skills.findOwn(params.CapabilityParams, p)
		if err != nil {
			return err
		}
		saved, err := textfile.ReadRaw(r.Path, scan.MaxBytes)
		if err != nil {
			return readFault(protocol.CodeSkillInvalid, r.Path, err)
		}
		data, err := frontmatter.Update(saved, skillKeys(), skillChanges(params.SkillFields), params.Body)
		if err != nil {
			return skillFault("cannot update %s: %v", r.Path, err).WithHint("repair the file in an editor")
		}
		doc, err := checkSkill(r.Path, data)
		if err != nil {
			return err
		}
		own := protocol.CapabilityParams{LevelParams: protocol.LevelParams{Level: r.Level, ProjectPath: params.ProjectPath}, ID: r.ID, Path: r.Path}
		if name := cmp.Or(doc.name, r.ID); foldName(name) != foldName(cmp.Or(r.name, r.ID)) {
			c, err := s.skills.column(own.LevelParams, p)
			if err != nil {
				return err
			}
			if err := skillClash(c, r.Path, "", name); err != nil {
				return err
			}
		}
		if err := atomicfile.Write(r.Path, data, 0o644); err != nil {
			return writeFault(r.Path, err)
		}
		skill, err = s.FindSkill(own, p)
		return err
	})
	return skill, err
}

func skillChanges(fields protocol.SkillFields) (changes []frontmatter.Change) {
	if fields.Name != nil {
		changes = append(changes, frontmatter.SetText(*fields.Name, "name"))
	}
	if fields.Description != nil {
		changes = append(changes, frontmatter.SetText(*fields.Description, "description"))
	}
	if fields.DisableModelInvocation != nil {
		changes = append(changes, frontmatter.SetBool(*fields.DisableModelInvocation, userOnlyKey))
	}
	return changes
}

// checkSkill refuses a document that would not load.
func checkSkill(path string, data []byte) (document[skillHeader], error) {
	if len(data) > scan.MaxBytes {
		return document[skillHeader]{}, protocol.Errorf(protocol.CodeLimitExceeded, "the skill is over %d KiB", scan.MaxBytes>>10).
			WithHint("move reference material to other files in its folder")
	}
	doc := parseSkill(path, textfile.Decode(data))
	for _, diagnostic := range doc.diagnostics {
		if diagnostic.Severity == protocol.SeverityError {
			return doc, skillFault("%s: %s", path, diagnostic.Message).WithHint("%s", diagnostic.Hint)
		}
	}
	return doc, nil
}

// skillClash refuses an id or a name that one of the level's own skills, other than that at except, has.
func skillClash(c column[skillHeader], except, id, name string) error {
	for _, r := range c.rows() {
		switch {
		case r.ReadOnly || r.Path == except:
		case foldName(r.ID) == foldName(id):
			return skillFault("the id %s is taken by %s", protocol.Quote(id), r.Path).WithHint("give another id, or update or remove that skill")
		case foldName(cmp.Or(r.name, r.ID)) == foldName(name):
			return skillFault("the name %s is taken by %s", protocol.Quote(name), r.Path).WithHint("use another name, or update or remove that skill")
		}
	}
	return nil
}

// addSkill has write put a new entry in the level's own folder. write returns that entry's path.
func (s *Store) addSkill(at protocol.LevelParams, p *profile.Profile, id, name string, write func(root string) (string, error)) (skill protocol.Skill, err error) {
	if err := checkID(protocol.CodeSkillInvalid, id); err != nil {
		return skill, err
	}
	err = s.locked(func() error {
		c, err := s.skills.column(at, p)
		if err != nil {
			return err
		}
		root, err := s.skills.ownRoot(c)
		if err != nil {
			return err
		}
		if err := skillClash(c, "", id, cmp.Or(name, id)); err != nil {
			return err
		}
		if err := s.skills.forget(root, id); err != nil {
			return err
		}
		if entry, err := write(root.Path); errors.Is(err, fs.ErrExist) {
			return skillFault("%s already exists", entry).WithHint("give another id, or move it away")
		} else if fault, worded := errors.AsType[*protocol.Error](err); worded {
			return fault
		} else if err != nil {
			return writeFault(entry, err)
		}
		skill, err = s.FindSkill(protocol.CapabilityParams{LevelParams: at, ID: id}, p)
		return err
	})
	return skill, err
}

// publishSkillFolder makes root/id appear whole, or not at all.
func publishSkillFolder(root, id string, fill func(draft string) error) (string, error) {
	entry, draft := filepath.Join(root, id), atomicfile.DraftIn(root)
	if err := os.MkdirAll(draft, 0o755); err != nil {
		return entry, err
	}
	defer func() { _ = os.RemoveAll(draft) }()
	if err := fill(draft); err != nil {
		return entry, err
	}
	return entry, atomicfile.Move(draft, entry)
}

// RemoveSkill removes a skill and its state, and returns the row as it was. Of a link, only the
// link goes. A folder that holds more than the document is moved aside, not deleted.
func (s *Store) RemoveSkill(params protocol.CapabilityParams, p *profile.Profile) (skill protocol.Skill, removal protocol.SkillRemoval, err error) {
	err = s.locked(func() error {
		r, err := s.skills.findOwn(params, p)
		if err != nil {
			return err
		}
		skill = skillRow(r)
		if err := s.admit(r.root, r.root.Path); err != nil {
			return err
		}
		if removal.KeptAt, err = s.discardSkill(r.Path); err != nil {
			return writeFault(skillEntry(r.Path), err)
		}
		return s.skills.prune(protocol.LevelParams{Level: r.Level, ProjectPath: params.ProjectPath}, p)
	})
	return skill, removal, err
}

func (s *Store) discardSkill(path string) (keptAt string, err error) {
	entry := skillEntry(path)
	if info, err := os.Lstat(entry); err != nil || !info.IsDir() {
		return "", atomicfile.Remove(entry)
	}
	if entries, err := os.ReadDir(entry); err == nil && len(entries) == 1 {
		// One rename decides it, so that a refusal has removed nothing.
		draft := atomicfile.DraftIn(filepath.Dir(entry))
		if err := atomicfile.Move(entry, draft); err != nil {
			return "", err
		}
		_ = os.RemoveAll(draft) // It is hidden, and a later write clears it away.
		return "", nil
	}
	name := filepath.Base(entry) + time.Now().UTC().Format("-20060102-150405.000000")
	// The data folder may be on another drive, where a rename cannot reach.
	for _, folder := range []string{filepath.Join(s.dataDir, "removed-skills"), filepath.Join(filepath.Dir(entry), ".removed")} {
		keptAt = filepath.Join(folder, name)
		if err = os.MkdirAll(folder, 0o700); err == nil {
			err = atomicfile.Move(entry, keptAt)
		}
		if err == nil {
			return keptAt, nil
		}
	}
	return "", err
}
