// Command empty is the least that a Go program can do to answer: it writes one line.
package main

import "os"

func main() { _, _ = os.Stdout.WriteString("\n") }
