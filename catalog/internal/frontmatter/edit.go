package frontmatter

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// editLines replaces the lines of the changed fields, and leaves every other byte alone.
func editLines(header string, firstLine int, fields []Field, changes []Change) string {
	lines := slices.Collect(strings.Lines(header))
	written := make([]bool, len(changes))
	indent := ""
	for i, field := range fields {
		start, end := field.Line-firstLine, len(lines)
		if i+1 < len(fields) {
			end = fields[i+1].Line - firstLine
		}
		if start < 0 || start >= end || end > len(lines) {
			// The fields share a line or come from a merge key.
			return header
		}
		if i == 0 {
			indent = lines[start][:len(lines[start])-len(strings.TrimLeft(lines[start], " "))]
		}
		at := changeOf(changes, field.Key)
		if at < 0 {
			continue
		}
		replacement := ""
		if changes[at].source != "" && !written[at] {
			replacement = indent + field.Key + ": " + changes[at].source + field.lineComment(lines[start]) + "\n"
		}
		written[at] = true
		field.blankOut(lines[start:end])
		lines[start] = replacement
	}
	for i, change := range changes {
		if !written[i] && change.source != "" {
			lines = append(lines, indent+change.keys[0]+": "+change.source+"\n")
		}
	}
	return strings.Join(lines, "")
}

// blankOut empties the lines of a field's value, but not the comments or the gap after it.
func (f Field) blankOut(lines []string) {
	text := ""
	if f.node != nil || Fold(f.Key) == proseKey {
		text, _ = f.Text()
	}
	after := true
	for i := len(lines) - 1; i > 0; i-- {
		line := strings.TrimSpace(lines[i])
		comment := strings.HasPrefix(line, "#") && !strings.Contains(text, strings.TrimRight(line, `"'`))
		if !comment && (line != "" || !after) {
			lines[i], after = "", false
		}
	}
}

// lineComment returns the comment that ends the field's first line, with a space before it.
func (f Field) lineComment(line string) string {
	switch {
	case f.node == nil:
	case f.node.LineComment != "":
		return " " + f.node.LineComment
	case f.node.Kind != yaml.ScalarNode || f.node.Value == "":
		if _, comment, found := strings.Cut(line, " #"); found {
			return " #" + strings.TrimRight(comment, "\n")
		}
	}
	return ""
}

// editTree is for strict YAML that is not one key a line: flow style, anchors and merge keys. It
// keeps comments, but not spacing.
func editTree(header string, changes []Change) string {
	budget := maxNodes
	var root yaml.Node
	if _, ok := strictFields(header, 1, &budget); !ok || yaml.Unmarshal([]byte(header), &root) != nil {
		return header
	}
	expandAliases(&root)
	mapping := root.Content[0]
	for _, change := range changes {
		key, at, comment := &yaml.Node{Kind: yaml.ScalarNode, Value: change.keys[0]}, len(mapping.Content), ""
		for i := len(mapping.Content) - 2; i >= 0; i -= 2 {
			if oneOf(mapping.Content[i].Value, change.keys) {
				key, at, comment = mapping.Content[i], i, mapping.Content[i+1].LineComment
				mapping.Content = slices.Delete(mapping.Content, i, i+2)
			}
		}
		if change.source != "" {
			value := change.node()
			value.LineComment = comment
			mapping.Content = slices.Insert(mapping.Content, at, key, value)
		}
	}
	edited, err := yaml.Marshal(&root)
	if err != nil {
		return header
	}
	return string(edited)
}

// expandAliases lets a value be replaced without changing the fields that refer to it.
func expandAliases(node *yaml.Node) {
	node.Anchor = ""
	for i, child := range node.Content {
		node.Content[i] = resolve(child)
		expandAliases(node.Content[i])
	}
}
