package argo

import (
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source/artifact"
	"github.com/cozystack/crdgate/internal/suggest"
)

// rendered is what a source gives.
type rendered struct {
	deploy.Outcome
	objects []*manifest.Object
}

func refused(findings ...finding.Finding) rendered {
	return rendered{Outcome: deploy.Refused(findings...)}
}

// sourcesOf returns those of an Application. sources replaces source.
func sourcesOf(spec manifest.Spot) []manifest.Spot {
	if several := spec.Key("sources").Items(); len(several) > 0 {
		return several
	}
	for _, single := range []manifest.Spot{spec.Key("sourceHydrator", "drySource"), spec.Key("source")} {
		if single.Value() != nil {
			return []manifest.Spot{single}
		}
	}
	return nil
}

func (a *application) render(ctx context.Context, env deploy.Env) (all rendered) {
	sources := sourcesOf(a.spec)
	if len(sources) == 0 {
		return refused(report(a.spec, rules.ApplicationRender, "this Application has no source", "give it source or sources"))
	}
	for _, source := range sources {
		if isOnlyRef := source.Key("path").Text()+source.Key("chart").Text() == "" && len(sources) > 1; !isOnlyRef {
			own := a.renderSource(ctx, env, source)
			all.Add(own.Outcome)
			all.objects = append(all.objects, own.objects...)
		}
	}
	for i, gap := range all.Gaps {
		if gap.Extent == deploy.WholeUnit && len(all.objects) > 0 {
			all.Gaps[i].Extent = deploy.SomeObjects
		}
	}
	return all
}

// renderSource follows GenerateManifests in reposerver/repository/repository.go.
func (a *application) renderSource(ctx context.Context, env deploy.Env, source manifest.Spot) rendered {
	at := source.Key("path")
	switch {
	case source.Key("plugin").Value() != nil:
		return rendered{Outcome: deploy.Unchecked(deploy.NeedsProgram, "a config management plugin")}
	case source.Key("chart").Text() != "":
		return a.renderRemoteChart(ctx, env, source)
	case at.Text() == "" && !strings.HasPrefix(source.Key("repoURL").Text(), ociPrefix):
		const hint = "give it one; the top of a repository is ."
		return refused(report(source, rules.ApplicationRender, "this source has neither a path nor a chart", hint))
	case path.IsAbs(at.Text()) || strings.HasPrefix(path.Clean(at.Text())+"/", "../"):
		const hint = "write it from the top of the repository, with no slash before it"
		return refused(report(at, rules.ApplicationRender, "Argo CD refuses a path that is absolute or leaves the repository", hint))
	}
	files, without := a.controller.filesOf(ctx, env, source.Key("repoURL"), source.Key("targetRevision"))
	if files == nil {
		return rendered{Outcome: without}
	}
	folder := path.Clean(at.Text())
	if !files.IsDir(folder) {
		message := fmt.Sprintf("the repository has no folder %q", at.Text())
		return rendered{Outcome: a.lacksPath(at, report(at, rules.ApplicationRender, message, missingHint(files, folder)))}
	}
	source, failure := a.withOverrides(source, files, folder)
	if failure != nil {
		return refused(*failure)
	}
	return a.renderFolder(ctx, env, source, files, folder)
}

func missingHint(files *artifact.Artifact, name string) string {
	if reason := files.WhyAbsent(name); reason != "" {
		return "Argo CD does not get it: " + reason
	}
	if nearest, isNear := suggest.Nearest(path.Base(name), files.Names(path.Dir(name))); isNear {
		return fmt.Sprintf("did you mean %q?", path.Join(path.Dir(name), nearest))
	}
	return "correct the path"
}

// lacksPath is the outcome for a path that is not there, which is no mistake if it comes from a made-up cluster.
func (a *application) lacksPath(at manifest.Spot, found finding.Finding) deploy.Outcome {
	switch {
	case a.destination.isStandIn() && dependsOnStandIn(at.Text()), a.object.IsMarked(manifest.Assumed, at.Path):
		return deploy.Unchecked(deploy.UnknownCluster, "a path that it names is not there")
	case isUnknown(at):
		return deploy.Unchecked(deploy.UnknownInput, "a path that it names")
	}
	return deploy.Refused(found)
}

// withOverrides applies the files in the folder that patch a source.
func (a *application) withOverrides(
	source manifest.Spot, files *artifact.Artifact, folder string,
) (manifest.Spot, *finding.Finding) {
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + a.instanceName() + ".yaml"} {
		if name = path.Join(folder, name); !files.IsFile(name) {
			continue
		}
		file, readErr := files.Read(name)
		patched, err := mergePatch(source.Value(), file.Data)
		if readErr != nil || err != nil {
			const message = "Argo CD cannot read this file as a patch of the source"
			return source, new(rules.ApplicationRender.InFile(files.PlaceOf(name).Name, message, "make it a map in YAML"))
		}
		source = withValue(source, patched)
	}
	return source, nil
}

func (a *application) renderFolder(
	ctx context.Context, env deploy.Env, source manifest.Spot, files *artifact.Artifact, folder string,
) rendered {
	isEmpty := func(key string) bool { return isZero(source.Key(key).Value()) }
	named := slices.DeleteFunc([]string{"helm", "kustomize", "directory"}, isEmpty)
	tool := "directory"
	switch {
	case source.Key("plugin").Value() != nil:
		return rendered{Outcome: deploy.Unchecked(deploy.NeedsProgram, "a config management plugin")}
	case len(named) > 1:
		message := fmt.Sprintf("this source has settings for both %s and %s, and Argo CD takes only one", named[0], named[1])
		return refused(report(source.Key(named[1]), rules.ApplicationRender, message, "remove one of them"))
	case len(named) == 1:
		tool = named[0]
	case hasKustomization(files, folder):
		tool = "kustomize"
	case files.IsFile(path.Join(folder, "Chart.yaml")):
		tool = "helm"
	}
	switch options := source.Key(tool); {
	case tool == "helm":
		return a.renderLocalChart(ctx, env, source, files, folder)
	case tool == "directory":
		filter := directory{
			recurse: isTrue(options.Key("recurse")), include: options.Key("include").Text(), exclude: options.Key("exclude").Text(),
		}
		return readDirectory(files, folder, filter)
	case !hasKustomization(files, folder):
		message := fmt.Sprintf("the folder %q has no kustomization.yaml", folder)
		return refused(report(options, rules.ApplicationRender, message, "add one, or remove these settings"))
	}
	return a.controller.build(ctx, env, files, folder, a.kustomizeRun(source))
}

// instanceName has the namespace too for an Application outside Argo CD's own.
func (a *application) instanceName() string {
	if a.id.Namespace == a.controller.setup.namespace {
		return a.id.Name
	}
	return a.id.Namespace + "_" + a.id.Name
}

// expander returns what fills in the variables of a source's build. Any other variable is empty.
func (a *application) expander(source manifest.Spot) func(string) string {
	const commit = "abcdef0123456789abcdef0123456789abcdef01"
	variables := map[string]string{
		"$":                                 "$",
		"ARGOCD_APP_NAME":                   a.instanceName(),
		"ARGOCD_APP_NAMESPACE":              a.spec.Key("destination", "namespace").Text(),
		"ARGOCD_APP_PROJECT_NAME":           a.projectID().Name,
		"ARGOCD_APP_REVISION":               commit,
		"ARGOCD_APP_REVISION_SHORT":         commit[:7],
		"ARGOCD_APP_REVISION_SHORT_8":       commit[:8],
		"ARGOCD_APP_SOURCE_REPO_URL":        source.Key("repoURL").Text(),
		"ARGOCD_APP_SOURCE_PATH":            source.Key("path").Text(),
		"ARGOCD_APP_SOURCE_TARGET_REVISION": source.Key("targetRevision").Text(),
	}
	return func(text string) string {
		return os.Expand(text, func(name string) string { return variables[name] })
	}
}
