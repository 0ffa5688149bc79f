package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

const protocolDir = "../.."

func TestGeneratedFilesAreCurrent(t *testing.T) {
	files, err := generate(protocolDir)
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range files {
		if got, err := os.ReadFile(filepath.Join(protocolDir, path)); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s is stale; run: %s", filepath.Join("protocol", path), command)
		}
	}
}
