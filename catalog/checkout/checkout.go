// Package checkout recognises the top folder of a git checkout, without starting git.
package checkout

import (
	"os"
	"path/filepath"
)

// IsTop takes a .git file too, as worktrees and submodules have. Like git, it passes over an empty .git:
// Codex's sandbox makes one in each folder that it may write, /tmp included, and can leave it behind.
func IsTop(folder string) bool {
	git := filepath.Join(folder, ".git")
	info, err := os.Stat(git)
	if err != nil {
		return false
	}
	if !info.IsDir() {
		return info.Size() > 0
	}
	_, err = os.Lstat(filepath.Join(git, "HEAD"))
	return err == nil
}
