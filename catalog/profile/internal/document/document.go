// Package document reads a YAML or JSON settings file into a wire type. It forgives the ways in
// which people write a value, is strict about keys, and reports every fault with its line.
package document

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	json "github.com/goccy/go-json"

	"github.com/subagentd/subagentd/protocol"
)

// Document is an immutable tree of JSON values that remembers where each came from. The zero
// value is an empty file.
type Document struct {
	root any
	// lines is keyed by pathKey.
	lines map[string]int
}

// Fault is what is wrong with a document. Line is 0 when no line of the file is to blame.
type Fault struct {
	Line          int
	Message, Hint string
}

// In words the fault as an error about the file at path.
func (f *Fault) In(path string, code protocol.ErrorCode) *protocol.Error {
	if f.Line > 0 {
		path = fmt.Sprintf("%s:%d", path, f.Line)
	}
	return &protocol.Error{Code: code, Message: path + ": " + f.Message, Hint: f.Hint}
}

// Line returns the line of the value at path, or else of its nearest ancestor, or else 0.
func (d Document) Line(path ...string) int {
	for ; len(path) > 0; path = path[:len(path)-1] {
		if line, ok := d.lines[pathKey(path)]; ok {
			return line
		}
	}
	return 0
}

// Decode fills target by the rules of [protocol.Decode].
func (d Document) Decode(target any) *Fault {
	data, err := json.MarshalWithOption(d.root, json.DisableHTMLEscape())
	if err == nil {
		err = protocol.Decode(data, target)
	}
	if err == nil {
		return nil
	}
	cause := protocol.AsError(err)
	fault := &Fault{Message: cause.Message, Hint: cause.Hint}
	if field, ok := errors.AsType[*protocol.FieldError](err); ok {
		fault.Line = d.Line(field.Path...)
	}
	// A number in the place of text may be a key.
	if before, _, found := strings.Cut(fault.Message, ", not the number "); found && !strings.HasSuffix(before, "number") {
		fault.Message = before + ", not a number"
	}
	return fault
}

func pathKey(path []string) string { return strings.Join(path, "\x00") }

func below(path []string, key string) []string { return append(slices.Clip(path), key) }

// anyType stands for a value whose type is not known, and which is kept as it was written.
func anyType() reflect.Type { return reflect.TypeFor[any]() }

// concrete looks through pointers. A type that reads its own JSON may want any shape.
func concrete(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return anyType()
	}
	return t
}

// member returns the proper spelling of a key of an object of type t, and its value's type.
// Merging needs one spelling, although field names match in any letter case.
func member(t reflect.Type, key string) (name string, value reflect.Type, known bool) {
	switch t.Kind() {
	case reflect.Map:
		return key, concrete(t.Elem()), true
	case reflect.Struct:
		for _, field := range reflect.VisibleFields(t) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if name != "" && strings.EqualFold(name, key) {
				return name, concrete(field.Type), true
			}
		}
		return key, anyType(), false
	default:
		return key, anyType(), true
	}
}
