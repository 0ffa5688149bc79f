package faults

import (
	"maps"
	"slices"
	"strings"
)

// register is one stored value. The empty value stands for none.
type register struct {
	// change gives a request that replaces old, and the value that it stores.
	change func(s *story, old string) (method string, params object, value string)
	// read is a method, whose result has the value at path.
	read, path string
	params     object
	// stored was last read, and planned follows from it if all writes since then succeed.
	stored, planned string
}

type write struct {
	*request
	register *register
	value    string
}

func with(base, more object) object {
	sum := maps.Clone(base)
	maps.Copy(sum, more)
	return sum
}

// document is created, updated and removed through the methods of one area.
func document(area, path string, key object, create, update func(value string) object) *register {
	return &register{read: area + "/read", params: key, path: path, change: func(s *story, old string) (string, object, string) {
		switch value := s.unique("value"); {
		case old == "":
			return area + "/create", create(value), value
		case s.random.IntN(4) == 0:
			return area + "/remove", key, ""
		default:
			return area + "/update", with(key, update(value)), value
		}
	}}
}

func registers() []*register {
	body := func(value string) object { return object{"body": value} }
	named := func(key object) func(string) object {
		return func(value string) object {
			return with(key, object{"name": "doc", "description": "A document.", "body": value})
		}
	}
	server := func(value string) object { return object{"server": object{"id": "doc", "command": value}} }
	global, switched := object{"level": "global"}, object{"id": "switched"}
	return []*register{
		document("subagent", "body", object{"id": "doc"}, named(object{}), body),
		document("skills", "body", with(global, object{"id": "doc"}), named(global), body),
		document("mcp", "server.command", object{"id": "doc"}, server, server),
		{read: "subagent/read", params: switched, path: "subagent.enabled", stored: "true", planned: "true", change: func(_ *story, old string) (string, object, string) {
			return "subagent/setEnabled", with(switched, object{"enabled": old == "false"}), map[string]string{"true": "false", "false": "true"}[old]
		}},
		{read: "override/list", path: "overrides.0.model", change: func(s *story, _ string) (string, object, string) {
			model := s.unique("openai-completions/m")
			return "override/set", object{"agent": "explorer", "scope": "global", "model": model}, model
		}},
	}
}

func (s *story) sendWrite() write {
	r := pick(s.random, s.registers...)
	method, params, value := r.change(s, r.planned)
	r.planned = value
	return write{s.sidecar.send(method, params), r, value}
}

// checkWrites requires the last acknowledged value, or that of a later write which got no reply.
func (s *story) checkWrites(r round) {
	for _, register := range s.registers {
		allowed, history := []string{register.stored}, ""
		for _, w := range r.writes {
			if w.register != register {
				continue
			}
			switch history += w.String(); {
			case w.result().Exists():
				allowed = []string{w.value}
				s.fired.add("writes")
			case !w.reply.Exists():
				allowed = append(allowed, w.value)
			case r.disk == "":
				s.Fatalf("a write failed on a sound disk: %s", history)
			}
		}
		read := s.sidecar.call(register.read, register.params)
		if code := read.reply.Get("error.data.errorCode").Str; code != "" && code != "NOT_FOUND" {
			s.Fatalf("a value can't be read: %s%s", history, read)
		}
		register.stored = strings.TrimSpace(read.result().Get(register.path).String())
		if register.planned = register.stored; !slices.Contains(allowed, register.stored) {
			s.Fatalf("lost write: want one of %q (disk: %q): %s%s", allowed, r.disk, history, read)
		}
	}
	if slices.ContainsFunc(r.writes, func(w write) bool { return !w.reply.Exists() }) {
		s.fired.add("kill -9 before a write's reply")
	}
}
