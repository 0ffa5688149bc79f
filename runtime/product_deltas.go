package runtime

import "unicode/utf8"

// redactedDeltas holds back the end of a stream while that could be the start of a secret.
type redactedDeltas struct {
	// send is nil when the host wants no deltas.
	send   func(string)
	redact func(string) (settled, held string)
	held   string
}

func (d *redactedDeltas) write(delta string) {
	if d.send == nil {
		return
	}
	settled, held := d.redact(d.held + delta)
	text, end := settled+held, len(settled)
	for end > 0 && end < len(text) && !utf8.RuneStart(text[end]) {
		end--
	}
	if d.held = text[end:]; end > 0 {
		d.send(text[:end])
	}
}

func (d *redactedDeltas) flush() {
	if d.held != "" {
		d.send(d.held)
		d.held = ""
	}
}
