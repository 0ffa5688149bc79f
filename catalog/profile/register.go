package profile

import (
	"slices"
	"strings"

	"github.com/subagentd/subagentd/protocol"
)

func duplicateProvider(name string) *protocol.Error {
	return protocol.Errorf(protocol.CodeDuplicateProvider, "there is a provider %s already", protocol.Quote(name)).
		WithHint("give each instance its own providerName, or unmount the first")
}

// registerInstances lists the profile's rows and then the mounts. Of two with one name the first to
// arrive stays, and a mount arrived before any row that collides with it.
func (c *checker) registerInstances() {
	for i, config := range c.Providers {
		name := instanceName(config)
		mounted := slices.ContainsFunc(c.mounts.added, func(m protocol.MountParams) bool {
			return strings.EqualFold(instanceName(m.ProviderConfig), name)
		})
		switch {
		case c.mounts.hides(name):
		case mounted || c.findInstance(name) != nil:
			c.leaveOut(field{"providers"}.index(i), protocol.SeverityError, duplicateProvider(name))
		default:
			c.Instances = append(c.Instances, c.newInstance(config))
		}
	}
	for _, mount := range c.mounts.added {
		instance := c.newInstance(mount.ProviderConfig)
		instance.Mounted = true
		c.Instances = append(c.Instances, instance)
	}
}

// registerTools binds each tool whose instance exists. The others wait for theirs to be mounted.
func (c *checker) registerTools() {
	for i, binding := range c.Tools {
		at := field{"tools"}.index(i)
		instance, err := c.Instance(binding.Provider)
		if err == nil {
			c.bind(at, BoundTool{valueOr(binding.ToolName, factsOf(instance.Product).toolName), binding.Description, instance})
		} else if fault := protocol.AsError(err); !c.mounts.hides(binding.Provider) {
			fault.Message = at.String() + " is not offered: " + fault.Message
			c.leaveOut(at, protocol.SeverityWarning, fault)
		}
	}
	for _, mount := range c.mounts.added {
		instance := c.findInstance(instanceName(mount.ProviderConfig))
		if mount.ToolName != nil && !slices.Contains(instance.Tools, *mount.ToolName) {
			c.bind(nil, BoundTool{Name: *mount.ToolName, Instance: instance})
		}
	}
}

func (c *checker) bind(at field, tool BoundTool) {
	var owner string
	if i := slices.IndexFunc(c.BoundTools, func(t BoundTool) bool { return strings.EqualFold(t.Name, tool.Name) }); i >= 0 {
		owner = "is bound to provider " + protocol.Quote(c.BoundTools[i].Instance.ProviderName) + " already"
	} else if slices.ContainsFunc(c.HostTools, func(t protocol.HostTool) bool { return strings.EqualFold(t.Name, tool.Name) }) {
		owner = "is one of hostTools already"
	}
	if owner != "" {
		c.leaveOut(at, protocol.SeverityError, protocol.Errorf(protocol.CodeDuplicateTool, "the tool %s %s", protocol.Quote(tool.Name), owner).
			WithHint("give the tool of %s its own toolName", protocol.Quote(tool.Instance.ProviderName)))
		return
	}
	c.BoundTools, tool.Instance.Tools = append(c.BoundTools, tool), append(tool.Instance.Tools, tool.Name)
}

// leaveOut reports a row that is not in use. The rest of the profile is.
func (c *checker) leaveOut(at field, severity protocol.Severity, cause *protocol.Error) {
	c.warn(at, cause)
	last := &c.Diagnostics[len(c.Diagnostics)-1]
	last.Severity = severity
	c.unusedRows = append(c.unusedRows, *last)
}
