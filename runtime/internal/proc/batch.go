package proc

import (
	"errors"
	"strings"
)

// batchCommandLine makes the line on which cmd.exe runs a .cmd or .bat file with exactly these arguments.
// Windows' usual quoting won't do, because cmd.exe acts on &, | and %NAME% before the script sees them.
func batchCommandLine(script string, args []string) (string, error) {
	words := make([]string, 0, 1+len(args))
	for _, arg := range append([]string{script}, args...) {
		if strings.ContainsAny(arg, "\r\n\x00") {
			return "", errors.New("a batch file cannot take an argument with a line break; name the program that it wraps instead")
		}
		words = append(words, quoteForBatch(arg))
	}
	return `cmd.exe /d /e:on /v:off /s /c "` + strings.Join(words, " ") + `"`, nil
}

func quoteForBatch(arg string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./:@+"
	if arg != "" && strings.Trim(arg, plain) == "" {
		return arg
	}
	var quoted strings.Builder
	quoted.WriteByte('"')
	backslashes := 0
	for _, c := range []byte(arg) {
		switch c {
		case '"':
			// Doubling keeps cmd.exe inside the quotes, which a backslash would not.
			quoted.WriteString(strings.Repeat(`\`, backslashes) + `""`)
		case '%':
			// An empty slice of %cd% follows, so that no variable's name can.
			quoted.WriteString(`%%cd:~,%`)
		default:
			quoted.WriteByte(c)
		}
		if c == '\\' {
			backslashes++
		} else {
			backslashes = 0
		}
	}
	quoted.WriteString(strings.Repeat(`\`, backslashes) + `"`)
	return quoted.String()
}
