package argo

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/remote"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/source/artifact"
	"github.com/cozystack/crdgate/internal/source/resolver"
)

// ownAddresses returns those of the git remotes. If the objects name none of them, as in a fork, it adds the one whose
// paths this tree has the most of.
func (c *Controller) ownAddresses(ctx context.Context, objects []*manifest.Object) (addresses []string) {
	for _, url := range c.worktrees.Of(ctx, c.settings.Root).Remotes {
		addresses = append(addresses, resolver.Address(url))
	}
	files := c.checkout(ctx, c.settings.Root, true)
	evidence, best := map[string]int{}, ""
	for _, object := range objects {
		for _, source := range repositoriesIn(object) {
			address := resolver.Address(source.Key("repoURL").Text())
			if slices.Contains(addresses, address) {
				return addresses
			}
			for _, name := range pathsOf(source) {
				switch folder := fixedFolder(name); {
				case folder != "." && (files.IsDir(folder) || files.IsFile(folder)):
					evidence[address] += 10
				case folder == "." && len(addresses) == 0:
					evidence[address]++ // Any repository has that.
				}
			}
			if evidence[address] > evidence[best] {
				best = address
			}
		}
	}
	if best != "" {
		addresses = append(addresses, best)
	}
	return addresses
}

// repositoriesIn returns the sources and the generators of a unit that name a git repository.
func repositoriesIn(object *manifest.Object) (sources []manifest.Spot) {
	if !isUnit(object) {
		return nil
	}
	for _, at := range manifest.Keys("spec").Descendants(object.Value) {
		source := manifest.Spot{Object: object, Path: at}
		url := source.Key("repoURL").Text()
		if url != "" && !strings.Contains(url, "{{") && source.Key("chart").Text() == "" {
			sources = append(sources, source)
		}
	}
	return sources
}

// pathsOf returns the paths and patterns that a source or a generator expects of its repository.
func pathsOf(source manifest.Spot) (paths []string) {
	for _, holder := range slices.Concat([]manifest.Spot{source}, source.Key("directories").Items(), source.Key("files").Items()) {
		if name := holder.Key("path").Text(); name != "" {
			paths = append(paths, name)
		}
	}
	if ref := source.Key("ref").Text(); ref != "" {
		for _, sibling := range (manifest.Spot{Object: source.Object, Path: source.Path.Parent()}).Items() {
			for _, file := range sibling.Key("helm", "valueFiles").Texts() {
				if name, isIn := strings.CutPrefix(file, "$"+ref+"/"); isIn {
					paths = append(paths, name)
				}
			}
		}
	}
	return paths
}

// checkout returns the files of a folder. isClone says that git knows which of them are not committed.
func (c *Controller) checkout(ctx context.Context, folder source.Place, isClone bool) *artifact.Artifact {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.checkouts[folder] != nil {
		return c.checkouts[folder]
	}
	absent := map[string]string{}
	if isClone && folder.Revision == "" {
		for _, name := range c.worktrees.Of(ctx, folder).Ignored {
			// An entry that git ignores has been built for the check.
			if !strings.HasPrefix(c.entryPath+"/", name+"/") {
				absent[name] = "git ignores it"
			}
		}
	}
	c.checkouts[folder] = artifact.FromCheckout(folder, absent)
	return c.checkouts[folder]
}

var (
	commitForm  = regexp.MustCompile(`^[0-9a-f]{7,64}$`)
	versionForm = regexp.MustCompile(`^v?\d+\.\d+\.\d+`)
)

// isRange tells a range of versions from the name of a branch or a tag.
func isRange(revision string) bool {
	_, err := semver.NewConstraint(revision)
	return err == nil && strings.ContainsAny(revision, "*xX<>=~^ ") && !versionForm.MatchString(revision)
}

// filesOf returns the files of a repository at a revision. If they are not to be had, it returns nil and the outcome.
func (c *Controller) filesOf(
	ctx context.Context, env deploy.Env, url, revision manifest.Spot,
) (*artifact.Artifact, deploy.Outcome) {
	if isUnknown(url) || isUnknown(revision) {
		return nil, deploy.Unchecked(deploy.UnknownInput, "the address of its source")
	}
	repository := remote.Repository{URL: url.Text(), Ref: revision.Text(), Submodules: true}
	switch {
	case isRange(repository.Ref):
		repository.SemVer, repository.Ref = repository.Ref, ""
	case repository.Ref == "HEAD":
		repository.Ref = ""
	}
	place, isClone, without := c.folderOf(ctx, repository)
	if without.GaveNothing() {
		return nil, without
	}
	return c.checkout(ctx, place, isClone).Through(env.Files), without
}

func (c *Controller) folderOf(
	ctx context.Context, repository remote.Repository,
) (_ source.Place, isClone bool, _ deploy.Outcome) {
	sources := c.settings.Resolver
	if place, hasStandIn := sources.StandIn(repository.URL); hasStandIn {
		return place, true, deploy.Outcome{}
	}
	without := deploy.Unchecked(deploy.ForeignSource, repository.String())
	if slices.Contains(c.setup.addresses, resolver.Address(repository.URL)) {
		switch place, found, err := c.ownFolder(ctx, repository); {
		case err != nil:
			return place, false, deploy.Broken(err)
		case found:
			return place, true, deploy.Outcome{}
		}
		without = deploy.Unchecked(deploy.AbsentRef, repository.Revision())
	}
	var place source.Place
	var isFetched bool
	switch ref := repository.Ref; {
	case !strings.HasPrefix(repository.URL, ociPrefix):
		place, isFetched = sources.Repository(repository)
	case strings.Contains(ref, ":"):
		place, isFetched = sources.Artifact(remote.Artifact{URL: repository.URL, Digest: ref})
	default:
		place, isFetched = sources.Artifact(remote.Artifact{URL: repository.URL, Tag: ref, SemVer: repository.SemVer})
	}
	if !isFetched {
		return place, false, without
	}
	return place, false, deploy.Outcome{}
}

const ociPrefix = "oci://"

// ownFolder returns the working tree for a branch, which gets the change sooner or later, and else the clone at that ref.
func (c *Controller) ownFolder(ctx context.Context, repository remote.Repository) (place source.Place, found bool, err error) {
	ref := repository.Ref
	if ref == "" && repository.SemVer == "" {
		return c.settings.Root, true, nil
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	worktree := c.worktrees.Of(ctx, c.settings.Root)
	isTag := versionForm.MatchString(ref) || slices.Contains(worktree.Tags(), ref)
	if repository.IsPinned() || commitForm.MatchString(ref) || isTag {
		return worktree.Pinned(ctx, repository)
	}
	return c.settings.Root, true, nil
}
