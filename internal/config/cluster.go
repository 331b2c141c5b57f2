package config

import (
	"fmt"
	"slices"

	utilnet "k8s.io/apimachinery/pkg/util/net"

	"github.com/cozystack/crdgate/internal/apiserver/catalog"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/suggest"
)

// The values of failUnchecked.
const (
	FailNone  = "none"
	FailUnits = "units"
	FailAll   = "all"
)

// CheckFailUnchecked takes "" for the default.
func CheckFailUnchecked(value string) error {
	if !slices.Contains([]string{"", FailNone, FailUnits, FailAll}, value) {
		return fmt.Errorf("%q is not what may fail unchecked; use none, units or all", value)
	}
	return nil
}

// NodePorts returns the cluster's range, which is empty if it is the default.
func (c *Config) NodePorts() (ports utilnet.PortRange) {
	_ = ports.Set(c.NodePortRange) // It has been validated.
	return ports
}

func (c *Config) validateCluster(m *mistakes) {
	m.check(manifest.Keys("failUnchecked"), CheckFailUnchecked(c.FailUnchecked))
	if _, err := utilnet.ParsePortRange(c.NodePortRange); err != nil {
		m.at(manifest.Keys("nodePortRange"), fmt.Sprintf("%q is no range of ports; write it as 30000-32767", c.NodePortRange))
	}
	for i, api := range c.APIs {
		var builtIn []string
		for _, kind := range catalog.All() {
			builtIn = append(builtIn, kind.GroupVersion().String())
		}
		if !slices.Contains(builtIn, api) {
			message := fmt.Sprintf("%q is no built-in API; write GROUP/VERSION, as --runtime-config has it", api)
			if nearest, isNear := suggest.Nearest(api, builtIn); isNear {
				message += fmt.Sprintf("; did you mean %q?", nearest)
			}
			m.at(manifest.Keys("apis").Index(i), message)
		}
	}
	for url, folder := range c.Repos {
		if folder == "" {
			m.at(manifest.Keys("repos", url), "a repository needs a folder")
		}
	}
}
