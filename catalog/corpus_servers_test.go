package catalog

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	json "github.com/goccy/go-json"

	"github.com/subagentd/subagentd/catalog/internal/scan"
	"github.com/subagentd/subagentd/catalog/internal/textfile"
)

func TestCorpusOfServers(t *testing.T) {
	corpus := corpusFolder(t)
	expected, err := os.ReadFile(filepath.Join(corpus, "expected.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	type server struct{ ID, Transport string }
	checked := 0
	for line := range bytes.Lines(expected) {
		var want struct {
			File, Kind string
			Servers    []server
		}
		if err := json.Unmarshal(line, &want); err != nil {
			t.Fatal(err)
		}
		if want.Kind != "mcp" {
			continue
		}
		checked++
		t.Run(want.File, func(t *testing.T) {
			text, err := textfile.Read(filepath.Join(corpus, want.File), scan.MaxBytes)
			if err != nil {
				t.Fatal(err)
			}
			var got []server
			for _, doc := range parseServers(Root{}, want.File, text) {
				if doc.invalid {
					t.Errorf("invalid: %+v", doc.diagnostics)
				}
				got = append(got, server{doc.id, string(doc.value.config.Transport)})
			}
			if !slices.Equal(got, want.Servers) {
				t.Errorf("servers %v, want %v", got, want.Servers)
			}
		})
	}
	if checked == 0 {
		t.Fatal("the corpus lists no server file")
	}
}
