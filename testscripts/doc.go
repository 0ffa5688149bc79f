// Package testscripts tests subagentd from outside, with transcripts that
// drive the real binary. README.md lists their verbs.
package testscripts
