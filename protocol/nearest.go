package protocol

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	maxComparedBytes = 128
	maxListedNames   = 24
)

// Nearest returns the known name that is fewest edits away, or "" when there is none.
func Nearest(name string, known []string) string {
	name = strings.ToLower(name[:min(len(name), maxComparedBytes)])
	nearest, least := "", 0
	for _, candidate := range known {
		lower := strings.ToLower(candidate)
		distance := 2 * levenshtein.ComputeDistance(name, lower)
		// "timeout" means "timeoutMs" and "reviewer" means "code-reviewer", however much is missing.
		if len(name) > 2 && strings.Contains(lower, name) {
			distance = min(distance, 3)
		}
		if nearest == "" || distance < least {
			nearest, least = candidate, distance
		}
	}
	return nearest
}

// Suggest words a hint that names the nearest known name and, when they are few, all of them.
func Suggest(name string, known []string) string {
	switch {
	case len(known) == 0:
		return "none is available"
	case len(known) == 1 || len(known) > maxListedNames:
		return fmt.Sprintf("did you mean %q?", Nearest(name, known))
	default:
		return fmt.Sprintf("did you mean %q? known: %s", Nearest(name, known), strings.Join(known, ", "))
	}
}

// Quote quotes a user's text for a message, cut so that a huge value makes no huge error.
func Quote(text string) string {
	if len(text) > maxComparedBytes {
		return fmt.Sprintf("%q…", strings.ToValidUTF8(text[:maxComparedBytes], ""))
	}
	return fmt.Sprintf("%q", text)
}
