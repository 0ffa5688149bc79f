package catalog

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/subagentd/subagentd/catalog/internal/frontmatter"
	"github.com/subagentd/subagentd/protocol"
)

const (
	defaultMaxTurns = 24
	highestMaxTurns = 80
	inheritModel    = "inherit"
)

// definition is one parsed document, before it is ranked against the others. Once parsed it is
// immutable.
type definition struct {
	Subagent
	// text is the whole document.
	text    string
	options parseOptions
	// unknownTools are the names in its restrictions that may turn out to be a host's tools.
	unknownTools []string
	// ignoredTools and ignoredBans have no effect, but an edit or a copy must not drop them.
	ignoredTools []string
	ignoredBans  []string
	modelLine    int
	fallbackLine int
	diagnostics  []protocol.Diagnostic
}

// parseOptions hold what differs between the folders of different tools.
type parseOptions struct {
	// allToolsByDefault says that no tools key means every tool, not the read-only four.
	allToolsByDefault bool
	// hostTools are the names of the host's own tools.
	hostTools []string
}

// definitionKeys lists every spelling of the keys that are read, apart from case, "-" and "_".
func definitionKeys() []string {
	return []string{
		"name", "description", "tools", "allowedTools", "disallowedTools", "model", "fallbackModels",
		"thinking", "thinkingLevel", "effort", "reasoningEffort", "maxTurns", "permission", "permissionMode",
		"readonly", "skills", "mcpServers", "hooks",
	}
}

func thinkingKeys() []string {
	return []string{"thinking", "thinkingLevel", "effort", "reasoningEffort"}
}

// parser fills a definition from a document.
type parser struct {
	*definition
	document *frontmatter.Document
}

// parseDefinition always gives a definition: a broken document's is invalid, and says why.
func parseDefinition(path, text string, options parseOptions) *definition {
	p := parser{definition: newDefinition(path)}
	p.definition.text, p.options = text, options
	var err error
	if p.document, err = frontmatter.Parse(text, definitionKeys()); err != nil {
		p.reject(lineOf(err), invalid("%v", err).WithHint("start the file with ---, a description: line and another ---"))
		return p.definition
	}
	p.Body = strings.TrimSpace(p.document.Body)
	p.readIdentity()
	p.readTools()
	p.readPermission()
	p.readModels()
	p.readThinking()
	p.readMaxTurns()
	p.Skills, _ = p.names("skills")
	p.readServers()
	p.checkOtherKeys()
	if p.State == protocol.StateInvalid {
		p.Tools = []string{}
	}
	slices.SortStableFunc(p.diagnostics, func(a, b protocol.Diagnostic) int { return cmp.Compare(a.Line, b.Line) })
	return p.definition
}

func newDefinition(path string) *definition {
	stem := fileStem(path)
	name := handle(stem)
	return &definition{Subagent: Subagent{Subagent: protocol.Subagent{
		ID: name, Name: name, DisplayName: stem, Path: path,
		Enabled: true, Scope: protocol.Scope{Mode: protocol.ScopeGlobal},
		Tools: []string{}, MaxTurns: defaultMaxTurns, State: protocol.StateActive,
	}}}
}

func unreadableDefinition(path string, err error) *definition {
	d := newDefinition(path)
	d.reject(0, readFault(protocol.CodeSubagentInvalid, "the file", err))
	return d
}

func (d *definition) reject(line int, err *protocol.Error) {
	d.State = protocol.StateInvalid
	d.diagnostics = append(d.diagnostics, diagnose(protocol.SeverityError, d.Path, line, err))
}

func (d *definition) warn(line int, err *protocol.Error) {
	d.diagnostics = append(d.diagnostics, diagnose(protocol.SeverityWarning, d.Path, line, err))
}

// fault returns the first reason why d is invalid, or nil.
func (d *definition) fault() *protocol.Error {
	for _, diagnostic := range d.diagnostics {
		if diagnostic.Severity == protocol.SeverityError {
			return &protocol.Error{Code: diagnostic.Code, Message: diagnostic.Message, Hint: diagnostic.Hint}
		}
	}
	return nil
}

func invalid(format string, args ...any) *protocol.Error {
	return protocol.Errorf(protocol.CodeSubagentInvalid, format, args...)
}

func lineOf(err error) int {
	if located, ok := errors.AsType[*frontmatter.Error](err); ok {
		return located.Line
	}
	return 1
}

// field returns the first field with one of these keys, and warns of any other.
func (p parser) field(keys ...string) (frontmatter.Field, bool) {
	fields := p.document.Find(keys...)
	if len(fields) == 0 {
		return frontmatter.Field{}, false
	}
	if len(fields) > 1 {
		p.warn(fields[1].Line, invalid("%s is ignored: line %d already sets it", fields[1].Key, fields[0].Line).WithHint("keep one of them"))
	}
	return fields[0], true
}

// text returns "" for a key that is absent, blank or, with a warning, not text.
func (p parser) text(keys ...string) (text string, line int) {
	field, found := p.field(keys...)
	if !found {
		return "", 1
	}
	text, err := field.Text()
	if err != nil {
		p.warn(field.Line, invalid("%v", err).WithHint("write one value after the colon, in quotes if it has brackets"))
	}
	return strings.TrimSpace(text), field.Line
}

// names returns the items of a list.
func (p parser) names(key string) (names []string, line int) {
	field, found := p.field(key)
	if !found {
		return nil, 0
	}
	names, err := field.List()
	if err != nil {
		p.warn(field.Line, invalid("%v; it is ignored", err).WithHint("write it as `%s: one, another`", field.Key))
	}
	return names, field.Line
}

func (p parser) readIdentity() {
	name, line := p.text("name")
	name, _, _ = strings.Cut(name, "\n")
	name = p.verbatim("name", name)
	p.DisplayName = cmp.Or(name, p.DisplayName)
	p.Name = cmp.Or(handle(name), p.Name)
	p.ID = p.Name
	if p.Name == "" {
		p.reject(line, invalid("no handle can be made of the name %s", protocol.Quote(p.DisplayName)).
			WithHint("use a letter from a to z or a digit in the name, or in the file's name"))
	}
	if p.Description, line = p.text("description"); p.Description == "" {
		p.reject(line, invalid("description is missing").WithHint("add a description: line that tells a model when to delegate to this subagent"))
	}
	p.Description = p.verbatim("description", p.Description)
}

// verbatim returns a quoted value exactly as it was written, and any other as it was tidied.
func (p parser) verbatim(key, tidied string) string {
	if tidied == "" {
		return ""
	}
	if field := p.document.Find(key)[0]; field.Quoted() {
		text, _ := field.Text()
		return text
	}
	return tidied
}

func (p parser) readModels() {
	p.Models, p.modelLine = p.names("model")
	for i, name := range p.Models {
		if strings.EqualFold(name, inheritModel) {
			p.Models[i] = inheritModel
		}
	}
	if len(p.Models) > 0 {
		p.Model = &p.Models[0]
	}
	p.FallbackModels, p.fallbackLine = p.names("fallbackModels")
}

func (p parser) readThinking() {
	text, line := p.text(thinkingKeys()...)
	level := protocol.Thinking(frontmatter.Fold(text))
	switch {
	case text == "":
	case level == "false" || level == "none" || level == "no":
		p.Thinking = new(protocol.ThinkingOff)
	case slices.Contains(level.Values(), string(level)):
		p.Thinking = &level
	default:
		p.warn(line, invalid("unknown thinking level %s is ignored", protocol.Quote(text)).WithHint("%s", protocol.Suggest(text, level.Values())))
	}
}

func (p parser) readMaxTurns() {
	text, line := p.text("maxTurns")
	turns, err := strconv.ParseFloat(text, 64)
	switch {
	case text == "":
	case err == nil && turns > highestMaxTurns:
		p.MaxTurns = highestMaxTurns
		p.warn(line, invalid("maxTurns %s is lowered to %d", protocol.Quote(text), highestMaxTurns).WithHint("use a whole number from 1 to %d", highestMaxTurns))
	case err == nil && turns >= 1 && turns == float64(int(turns)):
		p.MaxTurns = int(turns)
	default:
		p.warn(line, invalid("maxTurns %s is ignored; %d applies", protocol.Quote(text), defaultMaxTurns).WithHint("use a whole number from 1 to %d", highestMaxTurns))
	}
}

// checkOtherKeys lets other tools' keys pass, and points out a slip in one of ours.
func (p parser) checkOtherKeys() {
	for _, field := range p.document.Fields {
		if frontmatter.Fold(field.Key) == "hooks" {
			p.warn(field.Line, invalid("hooks are not run").WithHint("restrict the subagent with tools or permission instead"))
		} else if meant := misspelt(field.Key); meant != "" && len(p.document.Find(meant)) == 0 {
			p.warn(field.Line, invalid("unknown key %s is ignored", protocol.Quote(field.Key)).WithHint("did you mean %q?", meant))
		}
	}
}

// misspelt returns the key that is one slip away from key, or "".
func misspelt(key string) string {
	key = frontmatter.Fold(key)
	if key == "mode" || len(key) > 32 {
		return ""
	}
	meant := ""
	for _, known := range definitionKeys() {
		folded := frontmatter.Fold(known)
		if folded == key {
			return ""
		}
		if distance := levenshtein.ComputeDistance(key, folded); distance == 1 || distance == 2 && sameLetters(key, folded) {
			meant = known
		}
	}
	return meant
}

func sameLetters(a, b string) bool {
	return slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b))))
}
