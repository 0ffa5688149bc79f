package testscripts

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// Each limit that refuses something links to a transcript, which has the error code that the row names.
func TestLimitsTableNamesTranscripts(t *testing.T) {
	page, err := os.ReadFile("../docs/limits.md")
	if err != nil {
		t.Fatal(err)
	}
	var (
		link           = regexp.MustCompile(`\]\(\.\./testscripts/(testdata/.+\.txtar)\)`)
		code           = regexp.MustCompile("`([A-Z_]+)`")
		refusesNothing = regexp.MustCompile(`^ (Cut|Dropped|Waits)\b`)
	)
	_, rows, _ := strings.Cut(string(page), "---|\n")
	rows, _, _ = strings.Cut(rows, "\n\n")
	for row := range strings.SplitSeq(rows, "\n") {
		cells := strings.Split(row, "|")
		if len(cells) != 7 {
			t.Fatalf("%q does not have five cells", row)
		}
		limit, past, shown := cells[1], cells[3], link.FindStringSubmatch(cells[5])
		if shown == nil {
			if !strings.HasPrefix(limit, " **") && !refusesNothing.MatchString(past) {
				t.Errorf("%s: no transcript shows the refusal", limit)
			}
			continue
		}
		transcript, err := os.ReadFile(shown[1])
		if err != nil {
			t.Errorf("%s: %v", limit, err)
		} else if named := code.FindStringSubmatch(past); named != nil && !strings.Contains(string(transcript), named[1]) {
			t.Errorf("%s: %s never shows %s", limit, shown[1], named[1])
		}
	}
}
