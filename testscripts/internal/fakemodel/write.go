package fakemodel

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/goccy/go-json"
)

func (r Reply) streams() bool { return r.Status == 0 || r.Status == http.StatusOK }

func (r Reply) empty() bool { return len(r.Text) == 0 && r.Thinking == "" && len(r.Calls) == 0 }

// withDefaults leaves r's own calls alone, since a responder may reuse them.
func (r Reply) withDefaults(seq int) Reply {
	r.Calls = slices.Clone(r.Calls)
	for i := range r.Calls {
		r.Calls[i].ID = cmp.Or(r.Calls[i].ID, fmt.Sprintf("call_%d_%d", seq, i))
		r.Finish = cmp.Or(r.Finish, FinishToolCalls)
	}
	r.Finish = cmp.Or(r.Finish, FinishStop)
	return r
}

// write ignores write errors: a client is free to leave at any time.
func write(w http.ResponseWriter, dialect Dialect, request *Request, reply Reply) {
	w.Header().Set("Content-Type", "application/json")
	if reply.streams() {
		w.Header().Set("Content-Type", "text/event-stream")
	}
	maps.Copy(w.Header(), reply.Header)
	w.WriteHeader(cmp.Or(reply.Status, http.StatusOK))
	switch {
	case reply.Raw != nil:
		_, _ = w.Write(reply.Raw)
	case !reply.streams():
		message := cmp.Or(strings.Join(reply.Text, " "), http.StatusText(reply.Status))
		_, _ = w.Write(encode(dialect.ErrorBody(reply.Status, message)))
	case reply.Cut == "" || !reply.empty():
		events, ending := dialect.Stream(request, reply.withDefaults(request.Seq))
		if reply.Cut == "" {
			events = append(events, ending...)
		}
		writeEvents(w, events)
	}
	_ = http.NewResponseController(w).Flush()
}

func writeEvents(w io.Writer, events []Event) {
	for _, event := range events {
		if event.Name != "" {
			_, _ = fmt.Fprintf(w, "event: %s\n", event.Name)
		}
		_, _ = fmt.Fprintf(w, "data: %s\n\n", encode(event.Data))
	}
}

func encode(data any) []byte {
	if text, ok := data.(string); ok {
		return []byte(text)
	}
	encoded, err := json.Marshal(data)
	if err != nil {
		panic(fmt.Sprintf("fakemodel: a dialect made a value that is not JSON: %v", err))
	}
	return encoded
}
