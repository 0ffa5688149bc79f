package runtime

import (
	"path/filepath"
)

// settingsPaths are where subagentd and the products read what decides which code runs. Any of them
// can lie in a project under an ordinary name: an app's own data folder, or the target of a dotfile link.
func (c *child) settingsPaths() []string {
	options := c.run.engine.options
	paths := []string{options.DataDir, options.Profiles.Path()}
	if options.Home != "" {
		for _, name := range []string{".agents", ".pi", ".claude", ".codex"} {
			paths = append(paths, filepath.Join(options.Home, name))
		}
	}
	for _, root := range options.Catalog.Roots(c.run.rootOf(c.item), c.run.profile) {
		paths = append(paths, root.Path)
	}
	for _, server := range c.run.catalog.Servers {
		paths = append(paths, server.Path)
	}
	for _, agent := range c.run.catalog.Subagents {
		paths = append(paths, agent.Path)
	}
	return paths
}
