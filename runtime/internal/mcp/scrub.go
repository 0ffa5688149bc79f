package mcp

import "strings"

// Scrub removes whatever may be a secret from an error or a log.
func (t Target) Scrub(text string) string { return t.scrub(text, t.Secrets) }

// ScrubResult is Scrub for a tool's answer or description, in which ordinary settings stay.
func (t Target) ScrubResult(text string) string { return t.scrub(text, t.ResultSecrets) }

func (t Target) scrub(text string, secrets []string) string {
	for _, secret := range secrets {
		text = strings.ReplaceAll(text, secret, "[redacted]")
	}
	if t.Redact != nil {
		text = t.Redact(text)
	}
	return text
}
