package catalog

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	json "github.com/goccy/go-json"

	"github.com/subagentd/subagentd/catalog/internal/frontmatter"
	"github.com/subagentd/subagentd/catalog/internal/scan"
	"github.com/subagentd/subagentd/catalog/internal/textfile"
	"github.com/subagentd/subagentd/protocol"
)

// corpusRow is a line of a corpus's expected.jsonl.
type corpusRow struct {
	File, Kind, Name, DescriptionPrefix string
	Tools                               []string
	Model                               json.RawMessage
}

func corpusFolder(t *testing.T) string {
	t.Helper()
	corpus := cmp.Or(os.Getenv("SUBAGENTD_CORPUS"), filepath.Join("..", "..", "shared", "corpus"))
	if _, err := os.Stat(corpus); err != nil && os.Getenv("SUBAGENTD_CORPUS") == "" {
		t.Skip("needs other people's definitions: put them in ../shared/corpus beside the checkout, or set SUBAGENTD_CORPUS to a folder with expected.jsonl")
	}
	return corpus
}

func TestCorpus(t *testing.T) {
	corpus := corpusFolder(t)
	expected, err := os.ReadFile(filepath.Join(corpus, "expected.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	checked := 0
	for line := range bytes.Lines(expected) {
		var want corpusRow
		if err := json.Unmarshal(line, &want); err != nil {
			t.Fatal(err)
		}
		if want.Kind == "skill" {
			t.Run(want.File, func(t *testing.T) { checkCorpusSkill(t, filepath.Join(corpus, want.File), want) })
		}
		if want.Kind == "agent" {
			checked++
			t.Run(want.File, func(t *testing.T) { checkCorpusFile(t, filepath.Join(corpus, want.File), want) })
		}
	}
	if checked == 0 {
		t.Fatal("the corpus lists no agent")
	}
}

func checkCorpusFile(t *testing.T, path string, want corpusRow) {
	text, err := textfile.Read(path, scan.MaxBytes)
	if err != nil {
		t.Fatal(err)
	}
	got := parseDefinition(path, text, parseOptions{allToolsByDefault: true})
	if (got.State == protocol.StateInvalid) != (want.DescriptionPrefix == "") {
		t.Fatalf("state %s, diagnostics %+v", got.State, got.diagnostics)
	}
	if got.State == protocol.StateInvalid {
		return
	}
	if want.Name != "" && got.DisplayName != want.Name {
		t.Errorf("name %q, want %q", got.DisplayName, want.Name)
	}
	if !strings.HasPrefix(strings.Join(strings.Fields(got.Description), " "), want.DescriptionPrefix) {
		t.Errorf("description %q, want the prefix %q", got.Description, want.DescriptionPrefix)
	}
	var models []string
	if json.Unmarshal(want.Model, &models) != nil {
		models = []string{strings.Trim(string(want.Model), `"`)}
	}
	if !slices.Equal(got.Models, models) {
		t.Errorf("models %q, want %q", got.Models, models)
	}
	document, _ := frontmatter.Parse(text, definitionKeys())
	var tools []string
	for _, field := range document.Find("tools") {
		tools, _ = field.List()
	}
	if !slices.Equal(tools, want.Tools) {
		t.Errorf("tools as written %q, want %q", tools, want.Tools)
	}
	if all := want.Tools == nil || slices.Contains(want.Tools, "*"); slices.Contains(got.Tools, "*") != all {
		t.Errorf("tools %q from %q", got.Tools, want.Tools)
	}
}

func checkCorpusSkill(t *testing.T, path string, want corpusRow) {
	text, err := textfile.Read(path, scan.MaxBytes)
	if err != nil {
		t.Fatal(err)
	}
	got := parseSkill(path, text)
	description := strings.Join(strings.Fields(got.value.description), " ")
	if got.invalid != (want.DescriptionPrefix == "") || got.name != want.Name || !strings.HasPrefix(description, want.DescriptionPrefix) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
