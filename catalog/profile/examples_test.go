package profile_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/subagentd/subagentd/catalog/profile"
)

// The first YAML block of each of these pages is a whole profile.
func TestManualsProfilesLoad(t *testing.T) {
	yamlBlock := regexp.MustCompile("(?ms)^```yaml\r?\n(.*?)^```")
	for _, page := range []string{"profile", "models", "products", "overrides", "processes", "script"} {
		t.Run(page, func(t *testing.T) {
			text, err := os.ReadFile(filepath.Join("..", "..", "docs", page+".md"))
			if err != nil {
				t.Fatal(err)
			}
			example := yamlBlock.FindSubmatch(text)
			if example == nil {
				t.Fatal("the page has no YAML example")
			}
			path := filepath.Join(t.TempDir(), "profile.yaml")
			if err := os.WriteFile(path, example[1], 0o600); err != nil {
				t.Fatal(err)
			}
			if _, err := profile.NewSource(path, true, nil).Current(); err != nil {
				t.Error(err)
			}
		})
	}
}
