package files

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	json "github.com/goccy/go-json"

	"github.com/subagentd/subagentd/protocol"
)

// decodeInput is protocol.Decode, but also takes the field names that models
// have learnt from other products' tools.
func decodeInput(raw []byte, input any) error {
	var given map[string]json.RawMessage
	if json.Valid(raw) && json.Unmarshal(raw, &given) == nil {
		renamed := make(map[string]json.RawMessage, len(given))
		for _, key := range slices.Sorted(maps.Keys(given)) {
			name, value := fieldName(key), bytes.TrimSpace(given[key])
			if len(value) == 0 || string(value) == "null" {
				continue
			}
			if earlier, twice := renamed[name]; twice && !bytes.Equal(earlier, value) {
				return fmt.Errorf("field %q is given twice, under different names; keep one", name)
			}
			renamed[name] = value
		}
		var err error
		if raw, err = json.Marshal(renamed); err != nil {
			return err
		}
	}
	if err := protocol.Decode(raw, input); err != nil {
		return errors.New(protocol.AsError(err).Explain())
	}
	return nil
}

func fieldName(key string) string {
	switch strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(key, "_", ""), "-", "")) {
	case "path", "filepath", "file", "filename", "dir", "dirpath", "directory":
		return "path"
	case "pattern", "query", "regex":
		return "pattern"
	case "glob", "include":
		return "glob"
	case "content", "contents", "filetext":
		return "content"
	case "oldtext", "oldstring", "oldstr":
		return "oldText"
	case "newtext", "newstring", "newstr":
		return "newText"
	case "replaceall":
		return "replaceAll"
	case "ignorecase", "caseinsensitive", "i":
		return "ignoreCase"
	case "context", "contextlines", "c":
		return "context"
	case "filesonly":
		return "filesOnly"
	case "includeignored", "noignore":
		return "includeIgnored"
	case "limit", "headlimit", "maxresults":
		return "limit"
	case "offset", "startline":
		return "offset"
	default:
		return key
	}
}

// number is a count, which small models often put in quotes. Zero stands for absent.
type number int

// UnmarshalJSON implements json.Unmarshaler.
func (n *number) UnmarshalJSON(raw []byte) error {
	value, err := strconv.ParseFloat(strings.Trim(string(raw), `"`), 64)
	if err != nil || value < 0 || value != math.Trunc(value) {
		return errors.New("it must be a whole number, 0 or more")
	}
	*n = number(min(value, 1e9))
	return nil
}

// flag is a boolean, in quotes or not.
type flag bool

// UnmarshalJSON implements json.Unmarshaler.
func (f *flag) UnmarshalJSON(raw []byte) error {
	value, err := strconv.ParseBool(strings.Trim(string(raw), `"`))
	if err != nil {
		return errors.New("it must be true or false")
	}
	*f = flag(value)
	return nil
}
