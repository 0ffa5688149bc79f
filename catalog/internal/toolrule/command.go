package toolrule

import (
	"path"
	"slices"
	"strings"
)

// AllowsCommand reports whether bash may run line. Once a rule names commands, every command on
// the line must be allowed, and a line whose effect can't be read off its text is refused.
func AllowsCommand(allowed, denied []string, line string) bool {
	if !Allows(allowed, denied, "bash") {
		return false
	}
	anyCommand, grants, bans := Covers(allowed, "bash"), patterns(allowed), patterns(denied)
	if anyCommand && len(bans) == 0 {
		return true
	}
	commands, ok := plainCommands(line)
	if !ok {
		return false
	}
	for _, command := range commands {
		if !anyCommand && !slices.ContainsFunc(grants, func(p pattern) bool { return p.grants(command) }) {
			return false
		}
		if slices.ContainsFunc(bans, func(p pattern) bool { return p.bans(command) }) {
			return false
		}
	}
	return true
}

// pattern is the inside of a bash(...) rule.
type pattern struct {
	words []string
	// open says that more arguments may follow.
	open bool
}

func patterns(rules []string) []pattern {
	var found []pattern
	for _, rule := range rules {
		text, ok := strings.CutPrefix(rule, "bash(")
		if !ok {
			continue
		}
		text = strings.TrimSuffix(text, ")")
		open := strings.HasSuffix(text, "*")
		words := strings.Fields(strings.TrimSuffix(strings.TrimSuffix(text, ":*"), " *"))
		for i, word := range words {
			words[i] = strings.Trim(word, `"'`)
		}
		if len(words) > 0 {
			found = append(found, pattern{words, open})
		}
	}
	return found
}

func (p pattern) grants(command []word) bool {
	if len(command) < len(p.words) || len(command) > len(p.words) && !p.open {
		return false
	}
	for i, want := range p.words {
		got := command[i]
		if got.text != want && (got.expands || !wildcard(want, got.text)) {
			return false
		}
	}
	return true
}

// bans errs towards a match: "git push" also bans "/usr/bin/git -C . push" and "env git push".
func (p pattern) bans(command []word) bool {
	program := path.Base(command[0].text)
	switch program {
	case "sh", "bash", "zsh", "dash", "eval", "source", ".", "trap", "alias":
		return true
	case "env", "sudo", "command", "builtin", "exec", "xargs", "nohup", "nice", "timeout", "find":
	default:
		if !command[0].expands && !wildcard(path.Base(p.words[0]), program) {
			return false
		}
	}
	rest := p.words
	for _, got := range command {
		if got.expands {
			return true
		}
		if wildcard(rest[0], got.text) || wildcard(path.Base(rest[0]), path.Base(got.text)) {
			if rest = rest[1:]; len(rest) == 0 {
				return true
			}
		}
	}
	return false
}

// wildcard matches one word, with "*" for any run of characters.
func wildcard(pattern, text string) bool {
	parts := strings.Split(pattern, "*")
	text, ok := strings.CutPrefix(text, parts[0])
	if !ok || len(parts) == 1 {
		return ok && text == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if _, text, ok = strings.Cut(text, part); !ok {
			return false
		}
	}
	return strings.HasSuffix(text, parts[len(parts)-1])
}
