package protocol

import (
	"testing"

	"github.com/subagentd/subagentd/testscripts/jsoncheck"
)

func TestJSONLibrariesAgree(t *testing.T) {
	types := []any{ErrorObject{}, Error{}}
	for _, method := range Methods() {
		types = append(types, method.Params)
		if method.Result != nil {
			types = append(types, method.Result)
		}
	}
	jsoncheck.Types(t, types...)
}
