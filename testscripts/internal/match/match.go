// Package match compares JSON values with the patterns that
// testscripts/README.md describes.
package match

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// Captures are the values that a pattern's $capture operators took, by name.
type Captures map[string]string

// Pattern checks a decoded value. Its error names the first place that differs.
type Pattern func(value any) (Captures, error)

// check is one compiled node of a pattern. The path only words its errors.
type check func(path string, value any, captures Captures) error

// Compile finds every fault of a pattern at once, so that a misspelt operator
// can't pass for a mismatch under a negation.
func Compile(text string) (Pattern, error) {
	decoded, err := Decode([]byte(text))
	if err != nil {
		return nil, err
	}
	root, err := compile(decoded)
	if err != nil {
		return nil, err
	}
	return func(value any) (Captures, error) {
		captures := Captures{}
		return captures, root("", value, captures)
	}, nil
}

func compile(pattern any) (check, error) {
	switch pattern := pattern.(type) {
	case map[string]any:
		return compileObject(pattern)
	case []any:
		return compileArray(pattern)
	}
	switch pattern {
	case "$any":
		return func(string, any, Captures) error { return nil }, nil
	case "$absent":
		return func(path string, value any, _ Captures) error { return differs(path, value, "no such field") }, nil
	}
	return func(path string, value any, _ Captures) error {
		if value == pattern || nearlyEqual(value, pattern) {
			return nil
		}
		return differs(path, value, Encode(pattern))
	}, nil
}

// nearlyEqual forgives a fraction's rounding, as in a sum of costs.
func nearlyEqual(a, b any) bool {
	x, okX := number(a)
	y, okY := number(b)
	return okX && okY && math.Abs(x-y) <= min(1e-9, 1e-9*math.Abs(y)) && math.Abs(y) < 1<<53
}

func compileObject(pattern map[string]any) (check, error) {
	var checks []check
	for _, key := range sortedKeys(pattern) {
		compileEntry := compileField
		if strings.HasPrefix(key, "$") {
			compileEntry = compileOperator
		}
		entry, err := compileEntry(key, pattern[key])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
		checks = append(checks, entry)
	}
	if len(checks) > 0 {
		return all(checks), nil
	}
	return func(path string, value any, _ Captures) error {
		if _, ok := value.(map[string]any); !ok {
			return differs(path, value, "an object")
		}
		return nil
	}, nil
}

func compileField(key string, pattern any) (check, error) {
	inner, err := compile(pattern)
	return func(path string, value any, captures Captures) error {
		switch value.(type) {
		case map[string]any, []any:
		default:
			return differs(path, value, "an object with "+key)
		}
		if field, ok := Lookup(value, key); ok {
			return inner(path+"."+key, field, captures)
		}
		if pattern == "$absent" {
			return nil
		}
		return differs(path, value, "a field "+key)
	}, err
}

func compileArray(pattern []any) (check, error) {
	checks, err := compileEach(pattern)
	return onArray(func(path string, elements []any, captures Captures) error {
		if len(elements) != len(checks) {
			return differs(path, elements, fmt.Sprintf("%d elements, not %d", len(checks), len(elements)))
		}
		for i, element := range elements {
			if err := checks[i](fmt.Sprintf("%s.%d", path, i), element, captures); err != nil {
				return err
			}
		}
		return nil
	}), err
}

func compileEach(patterns []any) ([]check, error) {
	checks := make([]check, len(patterns))
	for i, pattern := range patterns {
		var err error
		if checks[i], err = compile(pattern); err != nil {
			return nil, err
		}
	}
	return checks, nil
}

func all(checks []check) check {
	return func(path string, value any, captures Captures) error {
		for _, c := range checks {
			if err := c(path, value, captures); err != nil {
				return err
			}
		}
		return nil
	}
}

func onArray(inner func(path string, elements []any, captures Captures) error) check {
	return func(path string, value any, captures Captures) error {
		elements, ok := value.([]any)
		if !ok {
			return differs(path, value, "an array")
		}
		return inner(path, elements, captures)
	}
}

// accepts keeps captures only from a match.
func (c check) accepts(value any, captures Captures) bool {
	trial := Captures{}
	if c("", value, trial) != nil {
		return false
	}
	maps.Copy(captures, trial)
	return true
}

// mismatch is worded only when read: searches discard most, and values can be megabytes.
type mismatch struct {
	path, want string
	got        any
}

func differs(path string, got any, want string) error { return &mismatch{path, want, got} }

func (m *mismatch) Error() string {
	return fmt.Sprintf("at .%s: want %s\ngot %s", strings.TrimPrefix(m.path, "."), Clip(m.want, 1000), Clip(Encode(m.got), 3000))
}

func sortedKeys(object map[string]any) []string { return slices.Sorted(maps.Keys(object)) }
