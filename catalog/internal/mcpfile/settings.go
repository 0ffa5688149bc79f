package mcpfile

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Secrets are the texts to keep out of what a server says, longest first.
type Secrets struct {
	// Possible has every value that the user gave the server. It suits errors and logs.
	Possible []string
	// Likely leaves out ordinary settings. It suits results, where a model needs the site's address,
	// the region or the user's name.
	Likely []string
}

var secretName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)key|token|secret|pass|pwd|auth(?:$|[^o]|ori[sz])|credential|bearer|cookie|dsn|session|private|webhook|` +
		`(?:^|[^a-z])(?:pat|pw|pin|sig|signature|code)(?:$|[^a-z])`)
})

// settingValue matches an address, or words and short numbers: "us-east-1", "AcmeCorp", "ops@example.com".
var settingValue = sync.OnceValue(func() *regexp.Regexp {
	const word = `(?:(?:[A-Z]?[a-z]{2,16}){1,3}\d{0,2}|[A-Z]{2,10}|[A-Za-z]?\d{0,5})`
	return regexp.MustCompile(`^(?:[a-z][a-z+]*://\S+|` + word + `(?:[-_.,/@: ]` + word + `)*)$`)
})

// isSetting judges a value as a whole. A password or a key inside it is still found by secretPatterns.
func isSetting(name, value string) bool {
	return !secretName().MatchString(name) && (filepath.IsAbs(value) || settingValue().MatchString(value))
}

func likelySecrets(config Config, variables, places map[string]string) []string {
	// A folder's name can look like a key, as temporary ones do.
	return slices.DeleteFunc(secretsOf(config, variables, isSetting), func(secret string) bool {
		for _, place := range places {
			if strings.Contains(place, secret) {
				return true
			}
		}
		return false
	})
}
