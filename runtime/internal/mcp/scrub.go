package mcp

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	secretName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)key|token|secret|pass|pwd|auth|credential|cookie|dsn`)
	})
	plainWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z][a-z_-]{0,18}$`) })
)

// ScrubResult is Scrub for a tool's answer, which is data. It spares a path, and a variable's
// value such as "production", unless a name like API_KEY marks that as a secret.
func (t Target) ScrubResult(text string) string {
	t.Secrets = slices.DeleteFunc(slices.Clone(t.Secrets), func(value string) bool {
		setting := false
		for name, set := range t.Config.Env {
			if strings.Contains(set, value) && secretName().MatchString(name) {
				return false
			}
			setting = setting || set == value
		}
		return filepath.IsAbs(value) || setting && plainWord().MatchString(value)
	})
	return t.Scrub(text)
}
