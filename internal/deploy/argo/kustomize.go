package argo

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/kustomize"
	"github.com/cozystack/crdgate/internal/source/artifact"
	"github.com/cozystack/crdgate/internal/suggest"

	"sigs.k8s.io/kustomize/api/konfig"
)

func hasKustomization(files *artifact.Artifact, folder string) bool {
	return slices.ContainsFunc(konfig.RecognizedKustomizationFileNames(), func(name string) bool {
		return files.IsFile(path.Join(folder, name))
	})
}

func (a *application) kustomizeRun(source manifest.Spot) *kustomize.Argo {
	setup := a.controller.setup
	key := "kustomize.buildOptions"
	if version := source.Key("kustomize", "version").Text(); version != "" {
		key += "." + version
	}
	flags := setup.settings[key]
	return &kustomize.Argo{
		Source: source, Expand: a.expander(source),
		RootOnly: !setup.isHidden && !strings.Contains(flags, "LoadRestrictionsNone"),
		// A chart is unchecked either way, so it is a mistake only where the settings are there to show that.
		NoCharts: setup.settings != nil && !strings.Contains(flags, "--enable-helm"),
	}
}

func (c *Controller) build(ctx context.Context, files *artifact.Artifact, folder string, run *kustomize.Argo) (made rendered) {
	built := kustomize.Build(ctx, kustomize.Request{Source: files, Path: folder, Argo: run, Remote: c.settings.Resolver.Base})
	if built.Err != nil {
		return rendered{Outcome: deploy.Broken(built.Err)}
	}
	made.objects = built.Objects
	made.Result.Report(built.Findings...)
	if len(built.Remote) > 0 {
		made.Lacks(deploy.RemoteBase, suggest.List(built.Remote, 3))
	}
	if len(built.Generated) > 0 {
		made.Lacks(deploy.NeedsProgram, "a chart or a generator within kustomize")
	}
	if built.IsPartial || built.Failed && (len(made.Gaps) == 0 || finding.HasError(built.Findings)) {
		made.Lacks(deploy.Failed, "")
	}
	for i := range made.Gaps {
		if built.Failed {
			made.Gaps[i].Extent = deploy.WholeUnit
		}
	}
	return made
}
