package catalog

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/subagentd/subagentd/catalog/internal/frontmatter"
	"github.com/subagentd/subagentd/catalog/internal/scan"
	"github.com/subagentd/subagentd/catalog/internal/textfile"
	"github.com/subagentd/subagentd/protocol"
)

const (
	skillFileName = "SKILL.md"
	userOnlyKey   = "disable-model-invocation"
)

// Skill is a skill in effect. Its body stays on disk until [Skill.Load].
type Skill struct {
	protocol.Skill
	admit func(path string) error
}

// skillHeader is all that is kept of a document.
type skillHeader struct {
	description string
	userOnly    bool
}

func newSkillShelf(store *Store) *shelf[skillHeader] {
	return newShelf(store, shelfKind[skillHeader]{
		kind: protocol.KindSkill, noun: "skill", invalid: protocol.CodeSkillInvalid, pick: pickSkill, idOf: skillID,
		parse: func(_ Root, path, text string) []document[skillHeader] {
			return []document[skillHeader]{parseSkill(path, text)}
		},
	})
}

func pickSkill(entry fs.DirEntry) string {
	if name := pickMarkdown(entry); name != "" && !entry.IsDir() {
		return name
	}
	if entry.Type().IsRegular() {
		return ""
	}
	return filepath.Join(entry.Name(), skillFileName)
}

// skillEntry is what a skills folder holds for a document: its folder, or the flat file itself.
func skillEntry(path string) string {
	folder := filepath.Dir(path)
	owner := filepath.Base(filepath.Dir(folder))
	if isSkillFile(path) && owner != ".agents" && owner != ".claude" {
		return folder
	}
	return path
}

func isSkillFile(path string) bool { return strings.EqualFold(filepath.Base(path), skillFileName) }

func skillID(path string) string {
	if entry := skillEntry(path); entry != path {
		return filepath.Base(entry)
	}
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}

// skillKeys end a loose description, so they include those that only other tools read.
func skillKeys() []string {
	return []string{
		"name", "description", userOnlyKey, "user-invocable", "allowed-tools", "tools", "argument-hint",
		"when-to-use", "license", "compatibility", "metadata", "version", "author", "tags", "model", "hooks",
	}
}

func skillFault(format string, args ...any) *protocol.Error {
	return protocol.Errorf(protocol.CodeSkillInvalid, format, args...)
}

// parseSkill always gives a document: a broken one is invalid, and says why.
func parseSkill(path, text string) document[skillHeader] {
	doc := document[skillHeader]{id: skillID(path)}
	report := func(severity protocol.Severity, line int, fault *protocol.Error) {
		doc.invalid = doc.invalid || severity == protocol.SeverityError
		doc.diagnostics = append(doc.diagnostics, diagnose(severity, path, line, fault))
	}
	parsed, err := frontmatter.Parse(text, skillKeys())
	if err != nil {
		report(protocol.SeverityError, lineOf(err), skillFault("%v", err).WithHint("start the file with ---, a description: line and another ---"))
		return doc
	}
	read := func(key string) (string, int) {
		fields := parsed.Find(key)
		if len(fields) == 0 {
			return "", 1
		}
		if len(fields) > 1 {
			report(protocol.SeverityWarning, fields[1].Line, skillFault("%s is ignored: line %d already sets it", key, fields[0].Line).WithHint("keep one of them"))
		}
		value, err := fields[0].Text()
		if err != nil {
			report(protocol.SeverityWarning, fields[0].Line, skillFault("%v", err).WithHint("write one value after the colon, in quotes if it has brackets"))
		}
		// A slice of the text would keep the body in memory.
		return strings.Clone(strings.TrimSpace(value)), fields[0].Line
	}
	var line int
	doc.name, _ = read("name")
	if doc.value.description, line = read("description"); doc.value.description == "" {
		report(protocol.SeverityError, line, skillFault("description is missing").WithHint("add a description that tells a model when to use this skill"))
	}
	switch value, line := read(userOnlyKey); strings.ToLower(value) {
	case "", "false", "no", "off", "0":
	case "true", "yes", "on", "1":
		doc.value.userOnly = true
	default:
		doc.value.userOnly = true
		report(protocol.SeverityWarning, line, skillFault("%s %s is taken for true", userOnlyKey, protocol.Quote(value)).WithHint("write true or false"))
	}
	return doc
}

func skillRow(r *record[skillHeader]) protocol.Skill {
	return protocol.Skill{
		Capability: r.Capability, Name: cmp.Or(r.name, r.ID),
		Description: r.value.description, DisableModelInvocation: r.value.userOnly,
	}
}

func skillRows(records []*record[skillHeader]) []protocol.Skill {
	rows := make([]protocol.Skill, len(records))
	for i, r := range records {
		rows[i] = skillRow(r)
	}
	return rows
}

func (s *Store) skill(r *record[skillHeader]) *Skill {
	return &Skill{skillRow(r), func(path string) error { return s.admit(r.root, path) }}
}

func (s *Store) activeSkills(view *shelfView[skillHeader]) []*Skill {
	skills := make([]*Skill, len(view.active))
	for i, r := range view.active {
		skills[i] = s.skill(r)
	}
	return skills
}

// Folder is where the paths in the skill's body start from.
func (s *Skill) Folder() string { return filepath.Dir(s.Path) }

// Load reads the text after the frontmatter as it is on disk now, or all of it if there is none.
func (s *Skill) Load() (string, error) {
	// The file may have become a link since it was scanned.
	if err := s.admit(s.Path); err != nil {
		return "", err
	}
	text, err := textfile.Read(s.Path, scan.MaxBytes)
	if err != nil {
		return "", readFault(protocol.CodeSkillInvalid, s.Path, err)
	}
	if parsed, err := frontmatter.Parse(text, skillKeys()); err == nil {
		text = parsed.Body
	}
	return strings.TrimRight(strings.TrimLeft(text, "\n"), " \t\n"), nil
}

// Skill finds a skill in effect by its id or else its name, in any letter case. The error is
// NOT_FOUND, and names the nearest one that a model may use.
func (s *Snapshot) Skill(name string) (*Skill, error) {
	folded := foldName(name)
	for _, matches := range []func(*Skill) bool{
		func(skill *Skill) bool { return foldName(skill.ID) == folded },
		func(skill *Skill) bool { return foldName(skill.Name) == folded },
	} {
		if i := slices.IndexFunc(s.Skills, matches); i >= 0 {
			return s.Skills[i], nil
		}
	}
	var ids []string
	for _, skill := range s.Skills {
		if !skill.DisableModelInvocation {
			ids = append(ids, skill.ID)
		}
	}
	return nil, protocol.Errorf(protocol.CodeNotFound, "no active skill is named %s", protocol.Quote(name)).
		WithHint("%s", protocol.Suggest(name, ids))
}

// InSkill reports whether a real path is an active skill's file, or lies in its folder. A skill
// that is a single file has no folder: the one around it also holds skills that are switched off.
func (s *Snapshot) InSkill(path string) bool {
	if s.skillPaths == nil {
		return false
	}
	for paths := s.skillPaths(); path != filepath.Dir(path); path = filepath.Dir(path) {
		if paths[path] {
			return true
		}
	}
	return false
}

func realSkillPaths(skills []*Skill) map[string]bool {
	paths := make(map[string]bool, 2*len(skills))
	for _, skill := range skills {
		for _, path := range []string{skill.Path, skillEntry(skill.Path)} {
			if resolved, err := existingPath(path); err == nil && skill.admit(path) == nil {
				paths[resolved] = true
			}
		}
	}
	return paths
}
