package catalog

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/subagentd/subagentd/catalog/disk"
	"github.com/subagentd/subagentd/catalog/internal/atomicfile"
	"github.com/subagentd/subagentd/catalog/internal/scan"
	"github.com/subagentd/subagentd/catalog/internal/textfile"
	"github.com/subagentd/subagentd/catalog/internal/treecopy"
	"github.com/subagentd/subagentd/catalog/profile"
	"github.com/subagentd/subagentd/protocol"
)

const (
	maxImportEntries = 2000
	maxImportBytes   = 64 << 20
)

// ImportSkill copies a Markdown file, or a skill's folder with its assets, byte for byte. It copies
// all or nothing, and never overwrites.
func (s *Store) ImportSkill(params protocol.SkillImportParams, p *profile.Profile) (protocol.Skill, error) {
	if strings.TrimSpace(params.SourcePath) == "" {
		return protocol.Skill{}, protocol.Errorf(protocol.CodeInvalidParams, "sourcePath is empty").WithHint("name a Markdown file or a skill's folder")
	}
	path, err := existingPath(params.SourcePath)
	if err != nil {
		return protocol.Skill{}, readFault(protocol.CodeNotFound, "sourcePath "+protocol.Quote(params.SourcePath), err)
	}
	folder := ""
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		folder, path = path, filepath.Join(path, scan.Spelling(path, skillFileName))
		if target, err := filepath.EvalSymlinks(path); err != nil || !disk.Within(folder, target) {
			return protocol.Skill{}, skillFault("%s has no %s of its own", folder, skillFileName).WithHint("name one skill's folder, or a Markdown file")
		}
	}
	data, err := textfile.ReadRaw(path, scan.MaxBytes)
	if err != nil {
		return protocol.Skill{}, readFault(protocol.CodeSkillInvalid, path, err)
	}
	doc, err := checkSkill(path, data)
	if err != nil {
		return protocol.Skill{}, err
	}
	id := doc.id
	if folder == "" && isSkillFile(path) {
		// A file picker can only name the SKILL.md, but one saved in Downloads must not bring all of Downloads.
		if doc.name != "" && handle(doc.name) == handle(doc.id) {
			folder = filepath.Dir(path)
		} else {
			id = cmp.Or(handle(doc.name), id)
		}
	}
	if checkID(protocol.CodeSkillInvalid, id) != nil {
		id = cmp.Or(handle(id), handle(doc.name), id)
	}
	id = cmp.Or(params.ID, id)
	return s.addSkill(params.LevelParams, p, id, doc.name, func(root string) (string, error) {
		if folder == "" {
			entry := filepath.Join(root, id+".md")
			return entry, atomicfile.Create(entry, data, 0o644)
		}
		return publishSkillFolder(root, id, func(draft string) error { return copySkillFolder(folder, draft) })
	})
}

func copySkillFolder(from, to string) error {
	if target, err := filepath.EvalSymlinks(to); err == nil && disk.Within(from, target) {
		return skillFault("cannot import %s into itself", from).WithHint("import it at another level")
	}
	err := treecopy.Copy(from, to, treecopy.Limits{Entries: maxImportEntries, Bytes: maxImportBytes})
	switch {
	case err == nil:
		return nil
	case errors.Is(err, treecopy.ErrTooLarge):
		return protocol.Errorf(protocol.CodeLimitExceeded, "cannot import %s: %v", from, errors.Unwrap(err)).
			WithHint("link to the folder from the skills folder instead")
	case errors.Is(err, treecopy.ErrLinkOut), errors.Is(err, treecopy.ErrSpecial):
		return skillFault("cannot import %s: %v", from, err).WithHint("replace it with a copy, or remove it")
	}
	return skillFault("cannot import %s: %v", from, err).WithHint("check that you may read it, and that the disk has room")
}
