package files

import (
	"testing"

	"github.com/subagentd/subagentd/runtime/internal/panics"
	"github.com/subagentd/subagentd/runtime/internal/tool/files/internal/search"
)

func TestPanicWhileWalkingReachesTheCall(t *testing.T) {
	caught := panics.Catch(func() {
		grepJob{pattern: new(search.Pattern)}.tree(t.Context(), func(func(*batch) bool) { panic("a staged bug") }, nil)
	})
	if caught == nil || caught.Value != "a staged bug" {
		t.Errorf("caught %v", caught)
	}
}
