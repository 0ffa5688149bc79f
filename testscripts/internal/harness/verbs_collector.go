package harness

import (
	"encoding/pem"
	"flag"
	"io"
	"net/http/httptest"
	"os"

	json "github.com/goccy/go-json"

	"github.com/subagentd/subagentd/testscripts/internal/fakeotlp"
	"github.com/subagentd/subagentd/testscripts/internal/match"
)

func collectorVerbs() verbs {
	return verbs{"collector": {usage: "serve|await|requests|spans|span|usage|tree …", min: 1, max: many, run: (*script).collectorVerb}}
}

func (s *script) collectorVerb(args []string) {
	verb, args := args[0], args[1:]
	if verb == "serve" {
		s.serveCollector(args)
		return
	}
	if s.collector == nil {
		s.Fatalf("no collector is running; use collector serve first")
	}
	requests, spans, faults := s.collector.Received()
	if len(faults) > 0 {
		s.Fatalf("the collector got an invalid export: %s", faults[0])
	}
	switch {
	case verb == "await" && len(args) == 1:
		s.until(args[0]+" exports", func() bool {
			requests, _, _ := s.collector.Received()
			return len(requests) >= s.integer(args[0])
		})
	case verb == "requests":
		s.require(s.asJSON(requests), args...)
	case verb == "spans":
		s.require(s.asJSON(spans), args...)
	case verb == "span" && len(args) > 0:
		for _, span := range spans {
			if span.Name == args[0] {
				s.require(s.asJSON(span), args[1:]...)
				return
			}
		}
		s.Fatalf("no span is named %s among:\n%s", args[0], fakeotlp.Tree(spans))
	case verb == "usage":
		s.require(s.asJSON(fakeotlp.Sum(spans)), args...)
	case verb == "tree":
		_, err := io.WriteString(s.Stdout(), fakeotlp.Tree(spans))
		s.Check(err)
	default:
		s.Fatalf("collector: unknown verb or wrong arguments: %s", verb)
	}
}

func (s *script) asJSON(value any) any {
	encoded, err := json.Marshal(value)
	s.Check(err)
	decoded, err := match.Decode(encoded)
	s.Check(err)
	return decoded
}

func (s *script) serveCollector(args []string) {
	s.collector = &fakeotlp.Collector{}
	flags := flag.NewFlagSet("collector serve", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.IntVar(&s.collector.Status, "status", 0, "")
	flags.IntVar(&s.collector.Times, "times", 0, "")
	flags.BoolVar(&s.collector.Stall, "stall", false, "")
	flags.Int64Var(&s.collector.Reject, "reject", 0, "")
	down := flags.Bool("down", false, "")
	certificate := flags.String("tls", "", "")
	s.Check(flags.Parse(args))

	endpoint := httptest.NewUnstartedServer(s.collector)
	s.Defer(func() {
		endpoint.CloseClientConnections()
		endpoint.Close()
	})
	if *certificate == "" {
		endpoint.Start()
	} else {
		endpoint.StartTLS()
		block := &pem.Block{Type: "CERTIFICATE", Bytes: endpoint.Certificate().Raw}
		s.Check(os.WriteFile(s.MkAbs(*certificate), pem.EncodeToMemory(block), 0o600))
	}
	if *down {
		endpoint.Close()
	}
	s.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", endpoint.URL)
}
