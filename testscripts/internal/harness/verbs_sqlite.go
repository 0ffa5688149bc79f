package harness

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/ncruces/go-sqlite3"
)

func sqliteVerbs() verbs {
	return verbs{
		"sql":       {usage: "FILE STATEMENTS", min: 2, max: 2, run: (*script).runSQL},
		"sql-close": {usage: "FILE", min: 1, max: 1, run: (*script).closeSQL},
		"path-key":  {usage: "NAME PATH", min: 2, max: 2, run: (*script).pathKey},
	}
}

// runSQL keeps its connection, so that a transaction left open holds its lock.
func (s *script) runSQL(args []string) {
	path := s.MkAbs(args[0])
	conn := s.databases[path]
	if conn == nil {
		var err error
		conn, err = sqlite3.OpenFlags(path, sqlite3.OPEN_READWRITE|sqlite3.OPEN_CREATE)
		s.Check(err)
		s.Defer(func() { _ = conn.Close() })
		if s.databases == nil {
			s.databases = map[string]*sqlite3.Conn{}
		}
		s.databases[path] = conn
	}
	out := s.Stdout()
	for rest := s.expand(args[1]); strings.TrimSpace(rest) != ""; {
		statement, tail, err := conn.Prepare(rest)
		s.Check(err)
		for statement.Step() {
			columns := make([]string, statement.ColumnCount())
			for i := range columns {
				columns[i] = statement.ColumnText(i)
			}
			_, err := fmt.Fprintln(out, strings.Join(columns, "|"))
			s.Check(err)
		}
		s.Check(statement.Err())
		s.Check(statement.Close())
		rest = tail
	}
}

func (s *script) closeSQL(args []string) {
	path := s.MkAbs(args[0])
	if s.databases[path] == nil {
		s.Fatalf("%s is not open", args[0])
	}
	s.Check(s.databases[path].Close())
	delete(s.databases, path)
}

func (s *script) pathKey(args []string) {
	path, err := filepath.EvalSymlinks(s.MkAbs(args[1]))
	s.Check(err)
	digest := sha256.Sum256([]byte(path))
	s.Setenv(args[0], path)
	s.Setenv(args[0]+"_HASH", hex.EncodeToString(digest[:])[:16])
}
