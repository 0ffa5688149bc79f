package jsoncheck

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

const (
	randomValues = 12
	// maxDepth ends a type that holds itself.
	maxDepth = 6
)

var (
	texts = []string{
		"a", "é日😀", "\xff", "a\xe2\x80", "\xed\xa0\x80", "\u2028\u2029\u0085", "\x00\b\f\n\x1f\x7f", `"\/<&>`, "null", "\ufeff\ufffd",
		"1234567\"", "12345678\xc3", strings.Repeat("sixteen bytes é", 5) + "\u2028",
	}
	integers = []int64{1, -1, 10, 99, 1 << 31, 1<<53 + 1, math.MaxInt64, math.MinInt64}
	floats   = []float64{1, -0.1, 1e-6, 1e-7, 1e20, 1e21, 0.30000000000000004, math.MaxFloat64, math.SmallestNonzeroFloat64}
	raws     = []string{
		`null`, `{}`, `[]`, `true`, `""`, " {\r\n\t\"a\" : [ 1 , 2 ] } ", `{"a":1,"a":2}`, "\"\u2028\xff\"", `"\ud800\u0000\/"`, `"\ud83d\ude00\udc00"`,
		`-0`, `1.0`, `1E2`, `1.5`, `1e400`, `1e-400`, `9223372036854775808`, `-9223372036854775809`, `18446744073709551617`, nested(20),
	}
	// unusual are not JSON, or only just.
	unusual = []string{
		`01`, `+1`, `1.`, `.5`, `-`, `1e`, `NaN`, `nul`, `True`, `"\x"`, `"\u12"`, "\"\n\"", "\"\x00\"", "1\x00", `[1,]`, `{"a"}`, `{"a":1,}`, `'a'`, ``,
		nested(9_990), nested(10_001),
	}
	scalar = regexp.MustCompile(`"(?:[^"\\]|\\.)*":?|[-0-9][-+.eE0-9]*|true|false|null|\[\]|\{\}`)
)

func nested(levels int) string { return strings.Repeat("[", levels) + strings.Repeat("]", levels) }

// generator has a fixed seed, so that a failure repeats.
type generator struct{ *rand.Rand }

func newGenerator() generator { return generator{rand.New(rand.NewPCG(1, 2))} } //nolint:gosec // Test data.

func pick[T any](g generator, from []T) T { return from[g.IntN(len(from))] }

// encodedFields includes those of embedded structs, but not through a pointer, which is a field itself.
func encodedFields(t reflect.Type) []reflect.StructField {
	zero := reflect.Zero(t)
	return slices.DeleteFunc(reflect.VisibleFields(t), func(f reflect.StructField) bool {
		_, err := zero.FieldByIndexErr(f.Index)
		return err != nil || !f.IsExported() || f.Tag.Get("json") == "-"
	})
}

// values gives a struct empty, full, with each field alone, without each field, and filled at random.
func (g generator) values(of reflect.Type) []reflect.Value {
	filled := func(share float64) reflect.Value {
		value := reflect.New(of).Elem()
		g.fill(value, share, 0)
		return value
	}
	all := []reflect.Value{filled(0), filled(1)}
	for _, field := range encodedFields(of) {
		alone, without := filled(0), filled(1)
		alone.FieldByIndex(field.Index).Set(without.FieldByIndex(field.Index))
		without.FieldByIndex(field.Index).SetZero()
		all = append(all, alone, without)
	}
	for range randomValues {
		all = append(all, filled(0.6))
	}
	return all
}

// fill sets about that share of the parts of v.
func (g generator) fill(v reflect.Value, share float64, depth int) {
	if depth > maxDepth || depth > 0 && g.Float64() >= share {
		return
	}
	length := 1
	if share < 1 {
		length = g.IntN(3)
	}
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[json.RawMessage]():
		v.SetBytes([]byte(pick(g, raws)))
	case kind == reflect.Struct:
		for _, field := range encodedFields(v.Type()) {
			g.fill(v.FieldByIndex(field.Index), share, depth+1)
		}
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		g.fill(v.Elem(), share, depth+1)
	case kind == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), length, length))
		for i := range length {
			g.fill(v.Index(i), share, depth+1)
		}
	case kind == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for range length {
			key, element := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			g.fill(key, share, depth+1)
			g.fill(element, share, depth+1)
			v.SetMapIndex(key, element)
		}
	case kind == reflect.Interface && v.NumMethod() == 0:
		v.Set(reflect.ValueOf(pick(g, []any{pick(g, texts), pick(g, floats), []any{nil}, map[string]any{"a": true}, new(1), (*int)(nil)})))
	case kind == reflect.String:
		v.SetString(pick(g, texts))
	case kind == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(pick(g, integers))
	case v.CanUint():
		v.SetUint(g.Uint64())
	case v.CanFloat():
		v.SetFloat(pick(g, floats))
	}
}

// damage changes one key or value, repeats the members, or cuts the text short.
func (g generator) damage(data []byte) []byte {
	text, spans := string(data), scalar.FindAllIndex(data, -1)
	if len(spans) == 0 {
		return data
	}
	span := pick(g, spans)
	before, part, after := text[:span[0]], text[span[0]:span[1]], text[span[1]:]
	other := pick(g, pick(g, [][]string{raws, raws, unusual}))
	switch choice := g.IntN(12); {
	case choice == 0:
		return []byte(before)
	case choice == 1:
		return []byte(text + other)
	case choice == 2:
		return []byte(text[:len(text)-1] + "," + text[1:])
	case !strings.HasSuffix(part, ":"):
		part = other
	case choice < 5:
		part = strings.NewReplacer("s", "ſ", "e", "E", "a", `\u0061`).Replace(part)
	case choice < 8:
		part = `"unknown":` + other + "," + part
	default:
		part += other + "," + part
	}
	return []byte(before + part + after)
}
