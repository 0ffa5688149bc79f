package match

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/goccy/go-json"
)

// Decode reads one JSON value, keeping numbers as they were written.
func Decode(data []byte) (any, error) {
	if !json.Valid(data) {
		return nil, errors.New("not valid JSON: " + Clip(string(data), 400))
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var value any
	err := decoder.Decode(&value)
	return value, err
}

// Encode writes a decoded value as compact JSON with sorted keys.
func Encode(value any) string {
	data, err := json.MarshalWithOption(value, json.DisableHTMLEscape())
	if err != nil {
		return fmt.Sprintf("%v (%v)", value, err)
	}
	return string(data)
}

// Clip shortens text for a log.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return fmt.Sprintf("%s… (%d bytes)", strings.ToValidUTF8(text[:limit], ""), len(text))
}

// Lookup follows a path of keys and indexes, joined by dots. A negative index
// counts from the end, and a key that has dots of its own is tried first.
func Lookup(value any, path string) (any, bool) {
	switch value := value.(type) {
	case map[string]any:
		if field, ok := value[path]; ok {
			return field, true
		}
	case []any:
		if i, err := strconv.Atoi(path); err == nil {
			if i < 0 {
				i += len(value)
			}
			if i < 0 || i >= len(value) {
				return nil, false
			}
			return value[i], true
		}
	}
	head, rest, nested := strings.Cut(path, ".")
	if !nested {
		return nil, false
	}
	inner, ok := Lookup(value, head)
	if !ok {
		return nil, false
	}
	return Lookup(inner, rest)
}

// Text gives a string as it is, and every key and leaf of a container on a
// line of its own, so that a search needn't know JSON's escapes.
func Text(value any) string {
	var parts []string
	switch value := value.(type) {
	case string:
		return value
	case []any:
		for _, element := range value {
			parts = append(parts, Text(element))
		}
	case map[string]any:
		for _, key := range sortedKeys(value) {
			parts = append(parts, key, Text(value[key]))
		}
	default:
		return Encode(value)
	}
	return strings.Join(parts, "\n")
}

func number(value any) (float64, bool) {
	text, ok := value.(json.Number)
	if !ok {
		return 0, false
	}
	n, err := text.Float64()
	return n, err == nil
}
