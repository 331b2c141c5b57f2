package flux

import (
	"context"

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

func (e chartEntry) ID() cluster.UnitID {
	return cluster.UnitID{Kind: helmReleaseKind.Kind, Namespace: e.settings.Namespace, Name: e.settings.Name}
}

func (e chartEntry) Ties() platform.Ties {
	return platform.Ties{Place: func(rule finding.Rule, message, hint string) finding.Finding {
		return rule.InFile(e.place.Join("Chart.yaml").Name, message, hint)
	}}
}

func (e chartEntry) Deploy(ctx context.Context, env deploy.Env) deploy.Outcome {
	e.settings.Actions = env.Profile.Flux.Actions()
	e.settings.Actions.Install.CreateNamespace = true
	inputs := deploy.InputsOf([]string{e.ID().String(), e.place.Name, e.settings.Values.Digest()})
	return deploy.Recall(env, inputs, func(env deploy.Env) deploy.Outcome {
		return release.InPlatform(e.place, e.settings).Deploy(ctx, env)
	})
}

func (e chartEntry) Remove(c *cluster.Cluster) []finding.Finding {
	return release.Uninstall(c, e.settings.Namespace, e.settings.Name, "the upgrade removes "+e.ID().String())
}
