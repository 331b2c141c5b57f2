package flux

import (
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/platform"
	"github.com/cozystack/crdgate/internal/deploy/release"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/source"
)

// chartEntry is a chart that a platform starts with. An installer has made its HelmRelease, which is not in the tree.
type chartEntry struct {
	place    source.Place
	settings release.Settings
}

// ChartEntry returns the unit of a chart that renders the rest of a platform.
func ChartEntry(place source.Place, settings release.Settings) platform.Unit {
	settings.Deployer = release.Flux
	settings.Managed = &release.Managed{CreateNamespace: true}
	return chartEntry{place: place, settings: settings.WithDefaults()}
}

func (e chartEntry) Name() string {
	return unitName(helmReleaseKind.Kind, e.settings.Namespace, e.settings.Name)
}

func (chartEntry) Ties() platform.Ties {
	return platform.Ties{}
}

func (e chartEntry) Deploy(c *cluster.Cluster) deploy.Outcome {
	return release.New(e.place, e.settings).Deploy(c)
}

func (e chartEntry) Remove(c *cluster.Cluster) []finding.Finding {
	return release.Uninstall(c, e.settings.Namespace, e.settings.Name, "the upgrade removes "+e.Name())
}
