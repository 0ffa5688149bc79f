package proc

import (
	"slices"
	"testing"
)

// These are Windows' rules, checked on every system.

func TestBatchArgumentsStayText(t *testing.T) {
	for arg, want := range map[string]string{
		"-y":           `-y`,
		"@scope/pkg@1": `@scope/pkg@1`,
		"":             `""`,
		"a&b":          `"a&b"`,
		`"&calc`:       `"""&calc"`,
		`a\"b`:         `"a\\""b"`,
		`C:\my dir\`:   `"C:\my dir\\"`,
		"%PATH%":       `"%%cd:~,%PATH%%cd:~,%"`,
	} {
		if got := quoteForBatch(arg); got != want {
			t.Errorf("quoteForBatch(%q) = %s, want %s", arg, got, want)
		}
	}
	if line, err := batchCommandLine("npx.cmd", []string{"a\nb"}); err == nil {
		t.Errorf("a line break gave %q, want an error", line)
	}
}

func TestPathExtGivesOnlyStartableFiles(t *testing.T) {
	for name, want := range map[string][]string{
		"npx":        {"npx.exe", "npx.cmd"},
		"npx.CMD":    {"npx.CMD"},
		"python3.12": {"python3.12.exe", "python3.12.cmd"},
	} {
		if got := withExtensions(name, ".EXE;.JS;;.CMD"); !slices.Equal(got, want) {
			t.Errorf("withExtensions(%q) = %q, want %q", name, got, want)
		}
	}
}
