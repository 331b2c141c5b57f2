package flux

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/kustomize"
)

// variables are those of a Kustomization's postBuild.
type variables struct {
	kustomize.Variables
	needs []deploy.Need
}

func (k *kustomization) readVariables(c *cluster.Cluster) (v variables) {
	if k.spec.PostBuild == nil {
		return v
	}
	v.Values = map[string]string{}
	v.Twins = map[manifest.MarkKind]map[string]string{manifest.Secret: {}, manifest.Unknown: {}}
	for i, from := range k.spec.PostBuild.SubstituteFrom {
		id := cluster.ID{GroupKind: schema.GroupKind{Kind: from.Kind}, Namespace: k.id.Namespace, Name: from.Name}
		if source := c.Get(id); source != nil {
			v.addSource(c, source)
			continue
		}
		path := manifest.Keys("spec", "postBuild", "substituteFrom").Index(i)
		place := deploy.At(k.object, path.Key("name"))
		need := deploy.Need{Object: id, Effect: deploy.CannotRender, Optional: from.Optional, Place: place}
		if from.Optional {
			need.Effect = deploy.FailsAndRetries
		}
		isNamed := isKnownReference(k.object, path)
		if isNamed {
			v.needs = append(v.needs, need)
		}
		// A missing ConfigMap that is optional gives nothing. A Secret may be made outside the tree.
		if !from.Optional || from.Kind == "Secret" || !isNamed {
			v.IsOpen = true
		}
	}
	inline := func(object map[string]any) map[string]string {
		written, _ := manifest.Keys("spec", "postBuild", "substitute").Get(object)
		return manifest.DataOf(map[string]any{"data": written})
	}
	v.add(inline(k.object.Value), func(kind manifest.MarkKind) map[string]string { return inline(k.object.Twin(kind)) })
	return v
}

// addSource adds the variables of a ConfigMap or a Secret.
func (v *variables) addSource(c *cluster.Cluster, stored *cluster.Object) {
	source := dataSource(c, stored)
	v.IsOpen = v.IsOpen || hasUnknownKeys(source)
	twinOf := func(kind manifest.MarkKind) map[string]string { return manifest.DataOf(source.Twin(kind)) }
	v.add(manifest.DataOf(source.Value), twinOf)
}

// dataSource returns a ConfigMap or a Secret for Flux to read. One that the cluster starts with may still be encrypted.
func dataSource(c *cluster.Cluster, stored *cluster.Object) *manifest.Object {
	plain := decrypted(stored.Written)
	c.NoteSecrets(plain)
	return plain
}

// hasUnknownKeys reports whether a ConfigMap or a Secret may have other keys than it shows.
func hasUnknownKeys(source *manifest.Object) bool {
	isAllData := func(path manifest.Path) bool { return slices.Equal(path, manifest.Keys("data")) }
	return slices.ContainsFunc(source.MarkedPaths(manifest.Unknown), isAllData)
}

// add sets some variables, without their line breaks, as Flux does.
func (v *variables) add(values map[string]string, twinOf func(manifest.MarkKind) map[string]string) {
	oneLine := func(text string) string { return strings.ReplaceAll(text, "\n", "") }
	for kind, twins := range v.Twins {
		others := twinOf(kind)
		for name, value := range values {
			v.Values[name] = oneLine(value)
			delete(twins, name)
			if other, isThere := others[name]; isThere && other != value && (kind == manifest.Unknown || value != manifest.StandIn) {
				twins[name] = oneLine(other)
			}
		}
	}
}

// isKnownReference reports whether the tree shows which object the reference at a path names.
func isKnownReference(object *manifest.Object, path manifest.Path) bool {
	namespace := path.Key("namespace")
	if _, isWritten := namespace.Get(object.Value); !isWritten {
		namespace = manifest.Keys("metadata", "namespace")
	}
	return !object.IsMarked(manifest.Unknown, path.Key("name")) && !object.IsMarked(manifest.Unknown, namespace)
}
