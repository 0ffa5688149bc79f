package harness

import (
	"flag"
	"io"
	"strconv"

	"github.com/subagentd/subagentd/testscripts/internal/fakemodel"
)

func (s *script) modelRules(args []string) {
	var rules fakemodel.Rules
	flags := flag.NewFlagSet("model rules", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.IntVar(&rules.ContextWindow, "window", 0, "")
	flags.StringVar(&rules.Key, "key", "", "")
	flags.BoolVar(&rules.Keyless, "keyless", false, "")
	s.Check(flags.Parse(args))
	if flags.NArg() > 0 {
		s.Fatalf("model rules: unexpected argument %q", flags.Arg(0))
	}
	s.model.server.SetRules(rules)
}

func (s *script) modelOverflows(args []string) {
	want, err := strconv.Atoi(args[0])
	s.Check(err)
	s.until(args[0]+" prompts over the context window", func() bool { return s.model.server.Stats().Overflows == want })
}
