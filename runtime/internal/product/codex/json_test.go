package codex

import (
	"testing"

	"github.com/subagentd/subagentd/testscripts/jsoncheck"
)

func TestJSONLibrariesAgree(t *testing.T) {
	jsoncheck.Types(t, initializeParams{}, greeting{}, login{}, startedThread{}, turnParams{}, startedTurn{}, notice{}, incoming{},
		outgoing{}, completedTurn{}, item{}, rawItem{}, toolInput{}, userSettings{}, threadParams{})
}
