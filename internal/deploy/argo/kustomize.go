package argo

import (
	"context"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/pack"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/kustomize"
	"github.com/cozystack/crdgate/internal/source/artifact"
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

func (c *Controller) build(
	ctx context.Context, env deploy.Env, files *artifact.Artifact, folder string, run *kustomize.Argo,
) rendered {
	remote := c.settings.Resolver.BasesThrough(env.Files)
	built := kustomize.Build(ctx, kustomize.Request{Source: files, Path: folder, Argo: run, Remote: remote})
	if built.Err != nil {
		return rendered{Outcome: deploy.Broken(built.Err)}
	}
	var generated deploy.Outcome
	if len(built.Generated) > 0 {
		generated.Lacks(deploy.NeedsProgram, "a chart or a generator within kustomize")
	}
	made := rendered{Outcome: pack.GapsOf(built, generated), objects: built.Objects}
	made.Result.Report(built.Findings...)
	return made
}
