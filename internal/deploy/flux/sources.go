package flux

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/source/artifact"
)

// reference is a sourceRef or a chartRef.
type reference struct {
	id    cluster.ID
	place deploy.Placer
}

func referenceAt(object *manifest.Object, namespace string, path manifest.Path) reference {
	text := func(key string) string {
		value, _ := path.Key(key).Get(object.Value)
		written, _ := value.(string)
		return written
	}
	kind := schema.GroupKind{Group: sourceGroup, Kind: text("kind")}
	id := cluster.ID{GroupKind: kind, Namespace: cmp.Or(text("namespace"), namespace), Name: text("name")}
	return reference{id: id, place: deploy.At(object, path.Key("name"))}
}

// waiting is the outcome of a unit whose source is not there.
func (r reference) waiting() deploy.Outcome {
	return deploy.Blocked(deploy.Need{Object: r.id, Effect: deploy.WaitsForSource, Place: r.place})
}

// adoptExisting takes the GitRepositories and OCIRepositories that a cluster starts with to stand for the tree.
func (c *Controller) adoptExisting(start *cluster.Cluster) {
	for _, kind := range []string{"GitRepository", "OCIRepository"} {
		for _, source := range start.List(schema.GroupKind{Group: sourceGroup, Kind: kind}, "") {
			c.adopt(source.ID, source.Written)
		}
	}
}

func (c *Controller) adopt(id cluster.ID, source *manifest.Object) {
	c.own = append(c.own, id)
	if address := addressOf(source); address != "" {
		c.ownURLs = append(c.ownURLs, address)
	}
}

// addressOf returns a source's URL without what differs between ways of reaching one repository.
func addressOf(source *manifest.Object) string {
	_, address, _ := strings.Cut(source.Text("spec", "url"), "://")
	if _, rest, hasUser := strings.Cut(address, "@"); hasUser {
		address = rest
	}
	return strings.TrimSuffix(strings.TrimSuffix(address, "/"), ".git")
}

func (c *Controller) isOwn(source *cluster.Object) bool {
	return slices.Contains(c.own, source.ID) || slices.Contains(c.ownURLs, addressOf(source.Written))
}

// isIncluded reports whether one of some paths is in a folder that a GitRepository includes from another repository.
func isIncluded(source *cluster.Object, paths ...string) bool {
	typed, _ := Decode[sourcev1.GitRepository](source.Written.Value) // Whoever applied it has judged it.
	return slices.ContainsFunc(typed.Spec.Include, func(include sourcev1.GitRepositoryInclude) bool {
		folder := path.Clean(include.GetToPath()) + "/"
		return slices.ContainsFunc(paths, func(name string) bool {
			return strings.HasPrefix(name+"/", folder) || strings.HasPrefix(folder, name+"/")
		})
	})
}

// artifactOf returns the files of a source. If they are not to be had, it returns nil and the unit's outcome.
func (c *Controller) artifactOf(ref reference, env deploy.Env) (*artifact.Artifact, deploy.Outcome) {
	source := env.Cluster.Get(ref.id)
	if source == nil {
		return nil, ref.waiting()
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	files, isGenerated := c.generated[source.Written]
	switch {
	case files != nil:
		return files.Through(env.Files), deploy.Outcome{}
	case !isGenerated && source.Origin.Unit.Kind == generatorKind.Kind:
		return nil, ref.waiting() // This one is left from the old revision.
	case isGenerated:
		return nil, deploy.Unchecked(deploy.UnknownSource, ref.id.String())
	case !c.isOwn(source):
		return nil, deploy.Unchecked(deploy.ForeignSource, ref.id.String())
	}
	written, hasIgnore := manifest.Keys("spec", "ignore").Get(source.Written.Value)
	key := fmt.Sprint(written)
	if c.trees[key] == nil {
		var ignore *string
		if hasIgnore {
			ignore = &key
		}
		c.trees[key] = artifact.FromTree(c.settings.Root, ignore)
	}
	return c.trees[key].Through(env.Files), deploy.Outcome{}
}
