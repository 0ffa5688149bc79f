// Package jsoncheck compares goccy/go-json with encoding/json on given types. It is for tests only.
//
// goccy/go-json compiles each type into unsafe code, so a fault can belong to one struct's shape
// or to one field being empty. Only trying our own types shows that they are safe.
package jsoncheck

import (
	"bytes"
	stdjson "encoding/json"
	"reflect"
	"slices"
	"testing"

	json "github.com/goccy/go-json"
)

// Types checks the type of each example, which may be a reflect.Type, and every struct inside it:
// both libraries write the same JSON, and read the same from it and from damaged copies of it.
func Types(t *testing.T, examples ...any) {
	t.Helper()
	var types []reflect.Type
	for _, example := range examples {
		root, ok := example.(reflect.Type)
		if !ok {
			root = reflect.TypeOf(example)
		}
		types = structsIn(root, types)
	}
	if len(types) == 0 {
		t.Fatal("no struct to check")
	}
	for _, each := range types {
		checkType(t, each)
	}
	t.Logf("checked %d types", len(types))
}

func structsIn(t reflect.Type, found []reflect.Type) []reflect.Type {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map:
		return structsIn(t.Elem(), found)
	case kind == reflect.Struct && !slices.Contains(found, t):
		found = append(found, t)
		for _, field := range encodedFields(t) {
			found = structsIn(field.Type, found)
		}
	}
	return found
}

func checkType(t *testing.T, of reflect.Type) {
	t.Helper()
	g := newGenerator()
	for _, value := range g.values(of) {
		// The three take different paths through the encoder.
		data, same := sameEncoding(t, value.Addr().Interface())
		for _, other := range []any{value.Interface(), []any{value.Interface()}} {
			_, also := sameEncoding(t, other)
			same = same && also
		}
		if !same {
			return
		}
		for _, text := range [][]byte{data, g.damage(data), g.damage(data), g.damage(data)} {
			if !sameDecoding(t, of, text) {
				return
			}
		}
	}
}

func sameEncoding(t *testing.T, value any) (data []byte, same bool) {
	t.Helper()
	want, wantErr := stdjson.Marshal(value)
	got, err := json.MarshalWithOption(value, json.DisableHTMLEscape())
	if same = (err == nil) == (wantErr == nil) && slices.Equal(tokens(got), tokens(want)); !same {
		t.Errorf("writing %T:\n goccy %.2000q, %v\n   std %.2000q, %v", value, got, err, want, wantErr)
	}
	return want, same
}

// tokens hides only how a string is escaped.
func tokens(data []byte) (all []stdjson.Token) {
	decoder := stdjson.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	for {
		token, err := decoder.Token()
		if err != nil {
			return append(all, err.Error())
		}
		all = append(all, token)
	}
}

func sameDecoding(t *testing.T, of reflect.Type, data []byte) bool {
	t.Helper()
	want, got := reflect.New(of).Interface(), reflect.New(of).Interface()
	input := bytes.Clone(data)
	wantErr, err := stdjson.Unmarshal(data, want), json.Unmarshal(input, got)
	clear(input) // Readers reuse their buffers, so nothing may point into this one.
	same := json.Valid(data) == stdjson.Valid(data) && (err == nil) == (wantErr == nil) && (err != nil || reflect.DeepEqual(got, want))
	if !same {
		gotText, _ := stdjson.Marshal(got)
		wantText, _ := stdjson.Marshal(want)
		t.Errorf("reading %v from %.2000q:\n goccy %.2000q, %v\n   std %.2000q, %v", of, data, gotText, err, wantText, wantErr)
	}
	return same
}
