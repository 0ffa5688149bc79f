package catalog

import (
	"strings"

	"github.com/subagentd/subagentd/catalog/internal/frontmatter"
	"github.com/subagentd/subagentd/protocol"
)

func (p parser) readPermission() {
	if field, found := p.restriction("permission", "permissionMode"); found && !field.Blank() {
		if entries, ok := field.Entries(); ok {
			p.readToolPermissions(entries)
		} else {
			text, _ := field.Text()
			if p.Permission = permissionNamed(text); p.Permission == "" {
				p.reject(field.Line, invalid("unknown permission %s", protocol.Quote(text)).WithHint("%s", protocol.Suggest(text, p.Permission.Values())))
			}
		}
	}
	if field, found := p.restriction("readonly"); found {
		if on, ok := boolean(field); !ok {
			p.reject(field.Line, invalid("%s must be true or false", field.Key).WithHint("or write `permission: read-only`"))
		} else if on {
			p.Permission = protocol.PermissionReadOnly
		}
	}
}

// readToolPermissions reads {edit: deny, bash: ask}. Whatever is neither allow nor deny asks.
func (p parser) readToolPermissions(entries []frontmatter.Field) {
	for _, entry := range entries {
		switch text, _ := entry.Text(); strings.ToLower(text) {
		case "allow":
		case "deny":
			name := entry.Key
			if strings.EqualFold(name, "edit") {
				name = "editFiles" // In this form, edit stands for every change to a file.
			}
			p.deny(entry.Line, []string{name})
		default:
			p.Permission = protocol.PermissionAsk
		}
	}
}

// permissionNamed also takes Claude Code's modes. It returns "" for an unknown name.
func permissionNamed(name string) protocol.Permission {
	switch frontmatter.Fold(name) {
	case "readonly", "plan":
		return protocol.PermissionReadOnly
	case "ask", "default", "dontask":
		return protocol.PermissionAsk
	case "acceptedits":
		return protocol.PermissionAcceptEdits
	case "auto", "bypasspermissions":
		return protocol.PermissionAuto
	}
	return ""
}
