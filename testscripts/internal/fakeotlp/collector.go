// Package fakeotlp is an OTLP/HTTP trace collector for transcripts. It decodes with
// OpenTelemetry's generated types, so it checks subagentd's encoder independently.
package fakeotlp

import (
	"compress/gzip"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	service "go.opentelemetry.io/proto/slim/otlp/collector/trace/v1"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

// Collector is an http.Handler. Set its fields before it serves.
type Collector struct {
	// Status refuses the first Times requests, or all when Times is 0.
	Status, Times int
	// Stall never answers.
	Stall bool
	// Reject is the number of spans that each answer says were rejected.
	Reject int64

	mu       sync.Mutex
	requests []Request
	spans    []Span
	faults   []string
}

// Request is one export, whether or not it was accepted.
type Request struct {
	Path    string            `json:"path"`
	Headers map[string]string `json:"headers"`
}

// Received returns the requests and the accepted spans so far, and why any body was invalid.
func (c *Collector) Received() (requests []Request, spans []Span, faults []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return append([]Request{}, c.requests...), append([]Span{}, c.spans...), slices.Clone(c.faults)
}

func (c *Collector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	export, err := decode(r)
	switch refused := c.keep(r, export, err); {
	case err != nil:
		http.Error(w, err.Error(), http.StatusBadRequest)
	case c.Stall:
		<-r.Context().Done()
	case refused:
		w.Header().Set("Location", "/elsewhere")
		http.Error(w, fmt.Sprint("refused ", r.Header), c.Status)
	default:
		marshal := proto.Marshal
		if isJSON(r) {
			marshal = protojson.Marshal
		}
		answer, _ := marshal(&service.ExportTraceServiceResponse{PartialSuccess: &service.ExportTracePartialSuccess{RejectedSpans: c.Reject}})
		w.Header().Set("Content-Type", r.Header.Get("Content-Type"))
		_, _ = w.Write(answer)
	}
}

func (c *Collector) keep(r *http.Request, export *service.ExportTraceServiceRequest, err error) (refused bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	request := Request{Path: r.URL.Path, Headers: map[string]string{}}
	for name := range r.Header {
		request.Headers[strings.ToLower(name)] = r.Header.Get(name)
	}
	c.requests = append(c.requests, request)
	refused = c.Stall || c.Status != 0 && (c.Times == 0 || len(c.requests) <= c.Times)
	if err != nil {
		c.faults = append(c.faults, err.Error())
	} else if !refused {
		c.spans = append(c.spans, flatten(export)...)
	}
	return refused
}

func isJSON(r *http.Request) bool { return r.Header.Get("Content-Type") == "application/json" }

func decode(r *http.Request) (export *service.ExportTraceServiceRequest, err error) {
	reader := r.Body
	if r.Header.Get("Content-Encoding") == "gzip" {
		if reader, err = gzip.NewReader(reader); err != nil {
			return nil, err
		}
	}
	body, err := io.ReadAll(reader)
	export = &service.ExportTraceServiceRequest{}
	switch {
	case err != nil:
		return nil, err
	case isJSON(r):
		return export, protojson.Unmarshal(base64IDs(body), export)
	case r.Header.Get("Content-Type") == "application/x-protobuf":
		return export, proto.Unmarshal(body, export)
	}
	return nil, errors.New("the content type is not OTLP's")
}

// base64IDs undoes the one way in which OTLP's JSON departs from protobuf's. An id that is no hex becomes invalid.
func base64IDs(body []byte) []byte {
	ids := regexp.MustCompile(`"(traceId|spanId|parentSpanId)":"([^"]*)"`)
	return ids.ReplaceAllFunc(body, func(pair []byte) []byte {
		parts := ids.FindSubmatch(pair)
		raw, err := hex.DecodeString(string(parts[2]))
		if err != nil {
			return []byte("not hex")
		}
		return fmt.Appendf(nil, "%q:%q", parts[1], base64.StdEncoding.EncodeToString(raw))
	})
}
