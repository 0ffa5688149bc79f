package mcpfile

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// FuzzServers checks that any server which is read can be edited and removed, leaving the others as they were.
func FuzzServers(f *testing.F) {
	for _, seed := range []string{
		`{"command":["npx","-y"],"args":[1],"env":{"A":"${B:-c}"}}`,
		"{\"mcpServers\":{\"a\":{\"url\":\"https://u:p@h/?k=v\" // why\n},\"b\":{\"type\":\"local\",\"command\":\"x\",},}}",
		`"a": {"command": "x", "env": {"K": null}},`,
		`{"mcp":{"servers":{"a":{"command":"x"},"a":3}},"servers":{"c":{"url":"http://[::1]"}}}`,
		`[[[`,
	} {
		f.Add(seed, "new \"value\" */ \n")
	}
	f.Fuzz(func(t *testing.T, text, value string) {
		if !utf8.ValidString(text) || !utf8.ValidString(value) || strings.ContainsRune(value, 0) {
			t.Skip("files are decoded to UTF-8 first, and a NUL is refused")
		}
		entries := Parse(text, "stem")
		for i, entry := range entries {
			Redact(entry.Config)
			if entry.Fault != nil {
				continue
			}
			next := entry.Config
			next.Args, next.Env = []string{value}, map[string]string{"K": value}
			edited, fault := Update(text, entry.Config, next)
			if fault != nil {
				t.Fatal(fault)
			}
			after := Parse(string(edited), "stem")
			if len(after) != len(entries) {
				t.Fatalf("%d servers became %d in %s", len(entries), len(after), edited)
			}
			for j, other := range entries {
				if j != i && ((after[j].Fault == nil) != (other.Fault == nil) || !reflect.DeepEqual(after[j].Config, other.Config)) {
					t.Fatalf("editing %q changed %+v to %+v", entry.Config.ID, other, after[j])
				}
			}
			if got := after[i].Config; got.Command != next.Command || got.URL != next.URL || got.Env["K"] != value ||
				next.Command != "" && !slices.Equal(got.Args, next.Args) {
				t.Fatalf("read back %+v from %s", got, edited)
			}
			if rest := Remove(text, entry.Config.ID); len(entries) > 1 && len(Parse(string(rest), "stem")) != len(entries)-1 {
				t.Fatalf("removing one of %d servers left %s", len(entries), rest)
			}
		}
	})
}
