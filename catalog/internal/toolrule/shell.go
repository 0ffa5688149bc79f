package toolrule

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxLineBytes bounds the depth to which the parser recurses.
const maxLineBytes = 64 << 10

// word is an argument without its quotes.
type word struct {
	text string
	// expands says that the shell may turn it into other words: a glob or braces.
	expands bool
}

// plainCommands returns the commands of a line that only chains or pipes them. It fails for
// substitutions, variables, assignments, control flow, background jobs and redirections to files.
func plainCommands(line string) ([][]word, bool) {
	// The parser drops these two characters, and a shell does not.
	if len(line) > maxLineBytes || strings.ContainsAny(line, "\r\x00") {
		return nil, false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return nil, false
	}
	var commands [][]word
	for pending := file.Stmts; len(pending) > 0; pending = pending[1:] {
		statement := pending[0]
		if statement.Background || statement.Coprocess || !harmless(statement.Redirs) {
			return nil, false
		}
		switch command := statement.Cmd.(type) {
		case *syntax.BinaryCmd:
			pending = append(pending, command.X, command.Y)
		case *syntax.CallExpr:
			words, ok := literals(command.Args)
			if !ok || len(command.Assigns) > 0 {
				return nil, false
			}
			commands = append(commands, words)
		default:
			return nil, false
		}
	}
	return commands, len(commands) > 0
}

// harmless accepts only redirections that join or discard output, such as 2>&1.
func harmless(redirects []*syntax.Redirect) bool {
	for _, redirect := range redirects {
		if redirect.N != nil && redirect.N.Value != "1" && redirect.N.Value != "2" {
			return false
		}
		target := redirect.Word.Lit()
		joins := redirect.Op == syntax.DplOut && (target == "1" || target == "2")
		discards := redirect.Op == syntax.RdrOut && target == "/dev/null"
		if !joins && !discards {
			return false
		}
	}
	return true
}

func literals(args []*syntax.Word) ([]word, bool) {
	words := make([]word, len(args))
	for i, arg := range args {
		var text strings.Builder
		for _, part := range arg.Parts {
			value, ok := literal(part)
			if !ok {
				return nil, false
			}
			if bare, ok := part.(*syntax.Lit); ok && strings.ContainsAny(bare.Value, "*?[{") {
				words[i].expands = true
			}
			text.WriteString(value)
		}
		words[i].text = text.String()
	}
	return words, len(words) > 0
}

func literal(part syntax.WordPart) (string, bool) {
	switch part := part.(type) {
	case *syntax.Lit:
		return unescape(part.Value), true
	case *syntax.SglQuoted:
		return part.Value, !part.Dollar
	case *syntax.DblQuoted:
		var text strings.Builder
		for _, inner := range part.Parts {
			lit, ok := inner.(*syntax.Lit)
			if !ok {
				return "", false
			}
			text.WriteString(lit.Value)
		}
		return text.String(), !part.Dollar
	}
	return "", false
}

func unescape(text string) string {
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) {
			i++
		}
		plain.WriteByte(text[i])
	}
	return plain.String()
}
