// Command generate writes the OpenRPC document of package protocol, and from that document the
// TypeScript types and the method reference. "go generate ./protocol" runs it.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

const command = "go generate ./protocol"

func main() {
	if err := write("."); err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

func write(protocolDir string) error {
	files, err := generate(protocolDir)
	if err != nil {
		return err
	}
	for path, content := range files {
		if err := os.WriteFile(filepath.Join(protocolDir, path), content, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// generate returns each file's content by its path, which is relative to protocolDir.
func generate(protocolDir string) (map[string][]byte, error) {
	source, err := readSource(protocolDir)
	if err != nil {
		return nil, err
	}
	doc, err := describe(source)
	if err != nil {
		return nil, err
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(doc); err != nil {
		return nil, err
	}
	return map[string][]byte{
		"openrpc.json":         encoded.Bytes(),
		"node/src/protocol.ts": typeScript(doc),
		"../docs/methods.md":   markdown(doc),
	}, nil
}
