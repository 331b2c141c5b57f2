package flux

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/remote"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/source/artifact"
)

// sourceFolder is where the files of a source are.
type sourceFolder struct {
	place source.Place
	// checkout is the folder on disk that git knows about, if it stands for one.
	checkout source.Place
}

// folderOf returns nil and the unit's outcome if there is none.
func (c *Controller) folderOf(ctx context.Context, object *cluster.Object) (*sourceFolder, deploy.Outcome) {
	written, root, sources := object.Written, c.settings.Root, c.settings.Resolver
	standIn, hasStandIn := sources.StandIn(urlOf(written))
	switch kind := object.ID.GroupKind.Kind; {
	case hasStandIn && object.ID != c.own.entry:
		return &sourceFolder{place: standIn, checkout: standIn}, deploy.Outcome{}
	case c.own.isWorkingTree(object):
		return &sourceFolder{place: root, checkout: root}, deploy.Outcome{}
	case hasUnknown(written, manifest.Keys("spec"), "url", "ref"):
		return nil, deploy.Unchecked(deploy.UnknownInput, "the address of "+object.ID.String())
	case c.own.has(object):
		return c.pinnedFolder(ctx, repositoryOf(written))
	case kind == sourcev1.GitRepositoryKind:
		if place, isFetched := sources.Repository(repositoryOf(written)); isFetched {
			return &sourceFolder{place: place}, deploy.Outcome{}
		}
	case kind == sourcev1.OCIRepositoryKind:
		if place, isFetched := sources.Artifact(remote.Artifact(ociChart(written))); isFetched {
			return &sourceFolder{place: place}, deploy.Outcome{}
		}
	default:
		return nil, deploy.Unchecked(deploy.UnknownSource, strings.TrimSpace(object.ID.String()+" "+urlOf(written)))
	}
	return nil, deploy.Unchecked(deploy.ForeignSource, fmt.Sprintf("%s at %s", object.ID, remote.File{URL: urlOf(written)}))
}

// isAtHand reports whether a folder on disk stands for a source.
func (c *Controller) isAtHand(object *cluster.Object) bool {
	_, hasStandIn := c.settings.Resolver.StandIn(urlOf(object.Written))
	return hasStandIn || c.own.has(object)
}

// urlOf makes one up for a Bucket.
func urlOf(source *manifest.Object) string {
	if bucket := source.Text("spec", "bucketName"); bucket != "" {
		return "s3://" + bucket
	}
	return source.Text("spec", "url")
}

// repositoryOf has source-controller's order of precedence, and its default branch.
func repositoryOf(source *manifest.Object) remote.Repository {
	spec := decodeSound[sourcev1.GitRepository](source.Value).Spec
	ref := cmp.Or(spec.Reference, &sourcev1.GitRepositoryRef{})
	repository := remote.Repository{URL: spec.URL, Submodules: spec.RecurseSubmodules}
	switch {
	case ref.Commit != "" || ref.Name != "":
		repository.Ref = cmp.Or(ref.Commit, ref.Name)
	case ref.SemVer != "":
		repository.SemVer = ref.SemVer
	case ref.Tag != "":
		repository.Ref = "refs/tags/" + ref.Tag
	default:
		repository.Ref = "refs/heads/" + cmp.Or(ref.Branch, "master")
	}
	return repository
}

// pinnedFolder reads this repository at a tag or a commit: in the clone, or else as it has been fetched.
func (c *Controller) pinnedFolder(ctx context.Context, repository remote.Repository) (*sourceFolder, deploy.Outcome) {
	root := c.settings.Root
	switch place, isInClone, err := c.worktrees.Of(ctx, root).Pinned(ctx, repository); {
	case err != nil:
		return nil, deploy.Broken(err)
	case isInClone:
		return &sourceFolder{place: place, checkout: root}, deploy.Outcome{}
	}
	if place, isFetched := c.settings.Resolver.Repository(repository); isFetched {
		return &sourceFolder{place: place}, deploy.Outcome{}
	}
	return nil, deploy.Unchecked(deploy.AbsentRef, repository.Revision())
}

// packing is all that decides which files of a folder a source has.
type packing struct {
	folder               sourceFolder
	ignore, sparse       string
	isGit, hasSubmodules bool
}

func (c *Controller) pack(ctx context.Context, folder sourceFolder, object *cluster.Object) sourceFiles {
	recurses, _ := manifest.Keys("spec", "recurseSubmodules").Get(object.Written.Value)
	sparse := manifest.Spot{Object: object.Written}.Key("spec", "sparseCheckout").Texts()
	if prefix := object.Written.Text("spec", "prefix"); prefix != "" {
		sparse = []string{prefix} // That of a Bucket does the same.
	}
	key := packing{
		sparse: strings.Join(sparse, "\n"),
		folder: folder, ignore: object.Written.Text("spec", "ignore"), hasSubmodules: recurses == true,
		isGit: object.ID.GroupKind.Kind == sourcev1.GitRepositoryKind && folder.checkout.Path != "" && !c.own.isPlain,
	}
	if files, isPacked := c.packed[key]; isPacked {
		return files
	}
	var files sourceFiles
	rules := artifact.Packing{Ignore: key.ignore, Absent: map[string]string{}, Sparse: sparse}
	if key.isGit {
		worktree := c.worktrees.Of(ctx, folder.checkout)
		for _, name := range worktree.Ignored {
			// A revision has only what was committed, and an entry that git ignores has been built for the check.
			if folder.place.Revision == "" && !strings.HasPrefix(c.own.entryPath+"/", name+"/") {
				rules.Absent[name] = "git ignores it"
			}
		}
		for _, name := range worktree.Submodules {
			content, _ := os.ReadDir(folder.place.Join(name).Path) // One that is not there is not checked out.
			switch {
			case !key.hasSubmodules:
				rules.Absent[name] = "it is a submodule, and the GitRepository has no recurseSubmodules"
			case len(content) == 0:
				rules.Absent[name] = "it is a submodule that is not checked out"
				files.hidden = append(files.hidden, hiddenFolder{path: name, gap: deploy.Gap{Cause: deploy.AbsentSubmodule, Subject: name}})
			}
		}
	}
	files.Artifact = artifact.FromTree(folder.place, rules)
	c.packed[key] = files
	return files
}
