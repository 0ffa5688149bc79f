package mcppool

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func TestNamesAreValidAndDistinct(t *testing.T) {
	valid := regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)
	pieces := []string{"a", "A", "_", "__", ".", " ", "-", "é", "文", "\xff", strings.Repeat("long", 6)}
	random := rand.New(rand.NewPCG(1, 2))
	word := func() (text string) {
		for range 1 + random.IntN(4) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	owners := map[string][2]string{}
	for range 20_000 {
		owner := [2]string{word(), word()}
		name := Name(owner[0], owner[1])
		if !valid.MatchString(name) || !MayOwn(owner[0], name) {
			t.Fatalf("%q is named %q", owner, name)
		}
		if other, taken := owners[name]; taken && other != owner {
			t.Fatalf("%q and %q are both named %q", owner, other, name)
		}
		owners[name] = owner
	}
}
