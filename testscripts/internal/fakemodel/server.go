package fakemodel

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// Responder answers a request at once, or returns nil to leave it waiting. It
// runs under the server's lock, so it must not block or call the server.
type Responder func(*Request) *Reply

// Server is an http.Handler that speaks every dialect. The zero value holds
// all requests until they are answered.
type Server struct {
	// Forget, set before serving, keeps Exchanges empty, so that a long
	// benchmark doesn't grow. Only a Responder can answer then.
	Forget bool

	mu         sync.Mutex // guards the fields below, and each Exchange's state
	auto       Responder
	rules      Rules
	issued     issued
	exchanges  []*Exchange
	rejections []string
	stats      Stats
}

// Stats count what a server has done.
type Stats struct {
	// Requests counts those that were accepted.
	Requests int
	// Held counts the open requests without an answer, and Peak is its highest value.
	Held, Peak int
	// Overflows counts the requests that exceeded Rules.ContextWindow.
	Overflows int
	// Turns counts the replies that were whole streams, and Usage sums them.
	Turns int
	Usage Usage
}

// Exchange is one request and the state of its answer.
type Exchange struct {
	Request *Request

	server                  *Server
	reply                   chan Reply
	taken, answered, closed bool
}

// Auto sets the responder, and offers it the waiting requests that nobody has taken.
func (s *Server) Auto(responder Responder) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.auto = responder
	for _, e := range s.exchanges {
		s.offer(e)
	}
}

func (s *Server) offer(e *Exchange) {
	if s.auto == nil || e.taken || e.closed {
		return
	}
	if reply := s.auto(e.Request); reply != nil {
		e.answer(*reply)
	}
}

// Take claims the oldest matching request that nobody has taken, or returns
// nil. The client may have left already.
func (s *Server) Take(matches func(*Request) bool) *Exchange {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range s.exchanges {
		if !e.taken && matches(e.Request) {
			e.taken = true
			return e
		}
	}
	return nil
}

// Exchanges lists the accepted requests in arrival order.
func (s *Server) Exchanges() []*Exchange {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.exchanges)
}

// Rejections lists why requests were refused, in arrival order.
func (s *Server) Rejections() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.rejections)
}

// Stats returns the counts so far.
func (s *Server) Stats() Stats {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stats
}

// Reply answers the request, without waiting for the client to read.
func (e *Exchange) Reply(reply Reply) error {
	e.server.mu.Lock()
	defer e.server.mu.Unlock()
	switch {
	case e.answered:
		return fmt.Errorf("model request %d has been answered already", e.Request.Seq)
	case e.closed:
		return fmt.Errorf("the client has closed model request %d", e.Request.Seq)
	}
	e.answer(reply)
	return nil
}

// answer counts the reply before the client can see it. The caller holds the lock.
func (e *Exchange) answer(reply Reply) {
	e.taken, e.answered = true, true
	stats := &e.server.stats
	stats.Held--
	if reply.streams() && reply.Raw == nil && reply.Cut == "" {
		stats.Turns++
		if u := reply.Usage; u != nil {
			stats.Usage.Input += u.Input
			stats.Usage.Output += u.Output
			stats.Usage.CacheRead += u.CacheRead
			stats.Usage.CacheWrite += u.CacheWrite
		}
	}
	if !e.server.Forget {
		e.server.issued.remember(e.Request, reply)
	}
	e.reply <- reply
}

// Answered reports whether the request has been given a reply.
func (e *Exchange) Answered() bool {
	e.server.mu.Lock()
	defer e.server.mu.Unlock()
	return e.answered
}

// Closed reports whether the client left while the request was held or stalled.
func (e *Exchange) Closed() bool {
	e.server.mu.Lock()
	defer e.server.mu.Unlock()
	return e.closed
}

func (e *Exchange) markClosed() {
	e.server.mu.Lock()
	defer e.server.mu.Unlock()
	e.closed = true
	if !e.answered {
		e.server.stats.Held--
	}
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	known := dialects()
	i := slices.IndexFunc(known, func(d Dialect) bool { return strings.HasSuffix(r.URL.Path, d.Path()) })
	if i < 0 || r.Method != http.MethodPost {
		s.reject(w, completions{}, http.StatusNotFound, "no route for "+r.Method+" "+r.URL.Path)
		return
	}
	dialect := known[i]
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // The client left while it was sending.
	}
	request, err := s.accept(dialect, r.Header, body)
	if err != nil {
		s.reject(w, dialect, statusOf(err), err.Error())
		return
	}
	if reply, overflows := s.overflow(dialect, request, body); overflows {
		write(w, dialect, request, reply)
		return
	}
	request.API, request.Body = dialect.API(), body
	request.describe(r)

	e := s.admit(request)
	select {
	case reply := <-e.reply:
		write(w, dialect, request, reply)
		switch reply.Cut {
		case CutDrop:
			panic(http.ErrAbortHandler) // net/http's way to break a connection
		case CutStall:
			<-r.Context().Done()
			e.markClosed()
		}
	case <-r.Context().Done():
		e.markClosed()
	}
}

func (s *Server) admit(request *Request) *Exchange {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stats.Requests++
	s.stats.Held++
	s.stats.Peak = max(s.stats.Peak, s.stats.Held)
	request.Seq = s.stats.Requests
	e := &Exchange{Request: request, server: s, reply: make(chan Reply, 1)}
	if !s.Forget {
		s.exchanges = append(s.exchanges, e)
	}
	s.offer(e)
	return e
}

func (s *Server) reject(w http.ResponseWriter, dialect Dialect, status int, reason string) {
	s.mu.Lock()
	s.rejections = append(s.rejections, reason)
	s.mu.Unlock()
	write(w, dialect, nil, Reply{Status: status, Text: []string{reason}})
}

// describe fills the fields that no dialect needs to know about.
func (r *Request) describe(from *http.Request) {
	r.Path = from.URL.Path
	r.Headers = map[string]string{}
	for name, values := range from.Header {
		r.Headers[strings.ToLower(name)] = strings.Join(values, ", ")
	}
	if r.Tools == nil {
		r.Tools = []string{}
	}
	r.Results = []string{}
	for _, m := range r.Messages {
		r.Last = m
		switch m.Role {
		case RoleAssistant:
			r.Results = r.Results[:0]
		case RoleTool:
			r.Results = append(r.Results, m.Text)
		}
	}
}
