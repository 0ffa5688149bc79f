package fakemcp

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"

	json "github.com/goccy/go-json"
)

type session struct {
	// stream and gone belong to an SSE session's GET.
	stream chan []byte
	gone   <-chan struct{}
}

type sessions struct {
	mu   sync.Mutex
	last int
	byID map[string]session
}

func (s *sessions) add(added session) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byID == nil {
		s.byID = map[string]session{}
	}
	s.last++
	id := strconv.Itoa(s.last)
	s.byID[id] = added
	return id
}

func (s *sessions) find(id string) (session, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	found, ok := s.byID[id]
	return found, ok
}

// Forget drops every session, as a restart would.
func (s *Server) Forget() {
	s.sessions.mu.Lock()
	defer s.sessions.mu.Unlock()
	clear(s.sessions.byID)
}

// ServeHTTP speaks streamable HTTP at /mcp, or with -sse the older SSE transport.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name, value, _ := strings.Cut(s.require, ": ")
	switch {
	case s.redirect != "" && r.URL.Path != s.redirect:
		http.Redirect(w, r, s.redirect, http.StatusTemporaryRedirect)
	case s.status != 0:
		http.Error(w, "failed on purpose", s.status)
	case name != "" && r.Header.Get(name) != value:
		http.Error(w, "not accepted: "+r.Header.Get(name), http.StatusUnauthorized)
	case s.sse && r.Method == http.MethodPost && r.URL.Path == "/messages":
		s.postToStream(w, r)
	case r.URL.Path != "/mcp" && r.URL.Path != s.redirect:
		http.NotFound(w, r)
	case s.sse && r.Method == http.MethodGet:
		s.stream(w, r)
	case !s.sse && r.Method == http.MethodPost:
		s.post(w, r)
	case r.Method == http.MethodGet && slices.Contains(s.tools, "grow"):
		s.announce(w, r)
	case !s.sse && r.Method == http.MethodDelete:
		appendLine(s.log, "delete")
	default:
		w.WriteHeader(http.StatusMethodNotAllowed)
	}
}

// announce serves the stream of streamable HTTP that belongs to no request.
func (s *Server) announce(w http.ResponseWriter, r *http.Request) {
	appendLine(s.log, "listen")
	w.Header().Set("Content-Type", "text/event-stream")
	select {
	case note := <-s.listeners:
		fmt.Fprintf(w, "event: message\ndata: %s\n\n", note)
	case <-r.Context().Done():
	}
}

func decode(w http.ResponseWriter, r *http.Request) (message request, ok bool) {
	if err := json.NewDecoder(r.Body).Decode(&message); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return message, false
	}
	return message, true
}

func (s *Server) post(w http.ResponseWriter, r *http.Request) {
	message, ok := decode(w, r)
	if !ok {
		return
	}
	if message.Method == "initialize" {
		w.Header().Set("Mcp-Session-Id", s.sessions.add(session{}))
	} else if _, known := s.sessions.find(r.Header.Get("Mcp-Session-Id")); !known {
		http.Error(w, "no such session", cmp.Or(s.lostStatus, http.StatusNotFound))
		return
	}
	reply := s.answer(message, peer{r.Header.Get, func() { panic(http.ErrAbortHandler) }, r.Context().Done(), func(note []byte) { s.listeners <- note }})
	if reply == nil {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(reply)
}

func (s *Server) stream(w http.ResponseWriter, r *http.Request) {
	opened := session{make(chan []byte), r.Context().Done()}
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, "event: endpoint\ndata: /messages?session=%s\n\n", s.sessions.add(opened))
	for {
		_ = http.NewResponseController(w).Flush()
		select {
		case <-opened.gone:
			return
		case reply := <-opened.stream:
			if reply == nil {
				return
			}
			fmt.Fprintf(w, "event: message\ndata: %s\n\n", reply)
		}
	}
}

func (s *Server) postToStream(w http.ResponseWriter, r *http.Request) {
	opened, known := s.sessions.find(r.URL.Query().Get("session"))
	if !known {
		http.Error(w, "no such session", cmp.Or(s.lostStatus, http.StatusNotFound))
		return
	}
	message, ok := decode(w, r)
	if !ok {
		return
	}
	// Sending nil ends the stream.
	send := func(reply []byte) {
		select {
		case opened.stream <- reply:
		case <-opened.gone:
		}
	}
	from := peer{r.Header.Clone().Get, func() { send(nil) }, opened.gone, send}
	go func() {
		if reply := s.answer(message, from); reply != nil {
			send(reply)
		}
	}()
	w.WriteHeader(http.StatusAccepted)
}
