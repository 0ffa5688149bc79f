package session

import (
	"testing"

	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/testscripts/jsoncheck"
)

func TestJSONLibrariesAgree(t *testing.T) {
	jsoncheck.Types(t, Header{}, Entry{}, boundary{}, protocol.SessionMarker{})
}
