package frontmatter

import (
	"errors"

	json "github.com/goccy/go-json"
	"gopkg.in/yaml.v3"
)

// maxNestedValues bounds what aliases can expand to.
const maxNestedValues = 10_000

// Items returns the items of a YAML list, each under the list's key, and false for any other value.
func (f Field) Items() ([]Field, bool) {
	if f.node == nil || f.node.Kind != yaml.SequenceNode {
		return nil, false
	}
	items := make([]Field, len(f.node.Content))
	for i, item := range f.node.Content {
		items[i] = Field{Key: f.Key, Line: f.Line, node: resolve(item)}
	}
	return items, true
}

// JSON encodes the value with every scalar as the string that was written: 007 stays "007".
func (f Field) JSON() (string, error) {
	budget := maxNestedValues
	value := f.plain(&budget, 0)
	if budget < 0 {
		return "", errors.New("it is too large, or nested too deeply")
	}
	encoded, err := json.Marshal(value)
	return string(encoded), err
}

func (f Field) plain(budget *int, depth int) any {
	const maxDepth = 8
	if *budget--; *budget < 0 || depth > maxDepth {
		*budget = -1
		return nil
	}
	if entries, ok := f.Entries(); ok {
		object := map[string]any{}
		for _, entry := range entries {
			object[entry.Key] = entry.plain(budget, depth+1)
		}
		return object
	}
	if items, ok := f.Items(); ok {
		list := make([]any, len(items))
		for i, item := range items {
			list[i] = item.plain(budget, depth+1)
		}
		return list
	}
	if f.node == nil || f.node.Tag == "!!null" {
		return nil
	}
	return f.node.Value
}
