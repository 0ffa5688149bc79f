package terminal

import (
	"os"

	"golang.org/x/sys/windows"
)

// enableANSI turns ANSI sequences on, and reports whether the console takes them.
func enableANSI(console *os.File) bool {
	handle := windows.Handle(console.Fd())
	var mode uint32
	return windows.GetConsoleMode(handle, &mode) == nil &&
		windows.SetConsoleMode(handle, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
