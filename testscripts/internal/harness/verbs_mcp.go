package harness

import (
	"net/http/httptest"

	"github.com/subagentd/subagentd/testscripts/internal/fakemcp"
)

func mcpVerbs() verbs {
	return verbs{
		"mcp-serve":  {usage: "NAME [FLAG…]", min: 1, max: many, run: (*script).serveMCP},
		"mcp-forget": {usage: "NAME", min: 1, max: 1, run: func(s *script, args []string) { s.mcpServer(args[0]).fake.Forget() }},
		"mcp-stop":   {usage: "NAME", min: 1, max: 1, run: func(s *script, args []string) { s.mcpServer(args[0]).stop() }},
		"free-port":  {usage: "NAME", min: 1, max: 1, run: (*script).freePort},
		"await-port": {usage: "PORT", min: 1, max: 1, run: (*script).awaitPort},
	}
}

type mcpServer struct {
	fake     *fakemcp.Server
	endpoint *httptest.Server
}

func (m mcpServer) stop() {
	m.endpoint.CloseClientConnections()
	m.endpoint.Close()
}

func (s *script) serveMCP(args []string) {
	fake, err := fakemcp.New(args[1:])
	s.Check(err)
	server := mcpServer{fake, httptest.NewServer(fake)}
	s.Defer(server.stop)
	if s.mcpServers == nil {
		s.mcpServers = map[string]mcpServer{}
	}
	s.mcpServers[args[0]] = server
	s.Setenv(args[0], server.endpoint.URL+"/mcp")
}

func (s *script) mcpServer(name string) mcpServer {
	server, ok := s.mcpServers[name]
	if !ok {
		s.Fatalf("no mcp-serve has the name %s", name)
	}
	return server
}
