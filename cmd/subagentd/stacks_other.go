//go:build !unix

package main

// logStacksOnSignal does nothing where there is no SIGUSR1.
func logStacksOnSignal() {}
