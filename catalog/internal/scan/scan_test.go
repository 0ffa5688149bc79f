package scan

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func textFolder(path string) *Folder[string] {
	return &Folder[string]{Path: path, Pick: fs.DirEntry.Name, Parse: func(_, text string) string { return text }}
}

// Edits here keep their size and come faster than the file system's clock ticks.
func TestScanFollowsEveryEdit(t *testing.T) {
	folder := textFolder(t.TempDir())
	random := rand.New(rand.NewPCG(3, 4))
	want, last := map[string]string{}, folder.Scan()
	for step := range 500 {
		before := maps.Clone(want)
		path := filepath.Join(folder.Path, fmt.Sprint(random.IntN(3)))
		var err error
		if random.IntN(4) == 0 {
			delete(want, path)
			err = os.RemoveAll(path)
		} else {
			want[path] = fmt.Sprint(random.IntN(3))
			err = os.WriteFile(path, []byte(want[path]), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
		listing, got := folder.Scan(), map[string]string{}
		for _, file := range listing.Files {
			got[file.Path] = file.Value
		}
		if !maps.Equal(got, want) || (listing == last) != maps.Equal(before, want) {
			t.Fatalf("step %d: got %v, want %v; before %v, same pointer %v", step, got, want, before, listing == last)
		}
		last = listing
	}
}

// A settled folder is not listed again, and its settled documents are not read again.
func TestScanFollowsEditsToASettledFolder(t *testing.T) {
	folder := textFolder(t.TempDir())
	for step, name := range []string{"b", "b", "a"} {
		path, text := filepath.Join(folder.Path, name), fmt.Sprint(step)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		listing := folder.Scan()
		if got := listing.Files[0]; got.Path != path || got.Value != text {
			t.Fatalf("step %d: got %+v", step, got)
		}
		time.Sleep(2 * fineTick)
		if settling, settled := folder.Scan(), folder.Scan(); settling != listing || settled != listing {
			t.Fatalf("step %d: the listing changed by itself", step)
		}
	}
}

func BenchmarkWarmFolder(b *testing.B) {
	folder := textFolder(b.TempDir())
	for i := range 200 {
		if err := os.WriteFile(filepath.Join(folder.Path, fmt.Sprint(i)), make([]byte, 4096), 0o600); err != nil {
			b.Fatal(err)
		}
	}
	time.Sleep(2 * fineTick)
	folder.Scan()
	b.Run("scan", func(b *testing.B) {
		for b.Loop() {
			folder.Scan()
		}
	})
	b.Run("list-and-stat", func(b *testing.B) {
		for b.Loop() {
			entries, _ := os.ReadDir(folder.Path)
			for _, entry := range entries {
				if _, err := os.Stat(filepath.Join(folder.Path, entry.Name())); err != nil {
					b.Fatal(err)
				}
			}
		}
	})
}
