package flux

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/kustomize"
	"github.com/cozystack/crdgate/internal/secret"
)

// unknownValue is the stand-in for a variable that the tree does not show. It is in the keys of findings on units that
// are named by such a variable, so it must not change.
const unknownValue = "crdgate-unknown-value"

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
			v.Unknown = unknownValue
		}
	}
	v.add(k.spec.PostBuild.Substitute, func(kind manifest.MarkKind) map[string]string {
		twin, _ := manifest.Keys("spec", "postBuild", "substitute").Get(k.object.Twin(kind))
		return manifest.DataOf(map[string]any{"data": twin})
	})
	return v
}

// addSource adds the variables of a ConfigMap or a Secret.
func (v *variables) addSource(c *cluster.Cluster, source *cluster.Object) {
	if isEncrypted(source.Written) {
		for name := range manifest.DataOf(source.Value()) {
			v.Values[name] = unknownValue
			v.Twins[manifest.Unknown][name] = secret.Scramble(unknownValue)
			delete(v.Twins[manifest.Secret], name)
		}
		return
	}
	values := manifest.DataOf(c.Read(source).Value)
	v.add(values, func(kind manifest.MarkKind) map[string]string { return manifest.DataOf(source.Written.Twin(kind)) })
}

// add sets some variables, without their line breaks, as Flux does.
func (v *variables) add(values map[string]string, twinOf func(manifest.MarkKind) map[string]string) {
	oneLine := func(text string) string { return strings.ReplaceAll(text, "\n", "") }
	for kind, twins := range v.Twins {
		others := twinOf(kind)
		for name, value := range values {
			v.Values[name] = oneLine(value)
			delete(twins, name)
			if other, isThere := others[name]; isThere && other != value && (kind == manifest.Unknown || value != unknownValue) {
				twins[name] = oneLine(other)
			}
		}
	}
}

func isEncrypted(object *manifest.Object) bool {
	// A secretGenerator encodes the encrypted file, which Flux would have decrypted first.
	for _, text := range manifest.DataOf(map[string]any{"kind": object.Kind(), "data": object.Value["data"]}) {
		if strings.Contains(text, "ENC[AES256_GCM") {
			return true
		}
	}
	return object.Value["sops"] != nil
}

// isKnown reports whether the tree shows all of an object.
func isKnown(object *manifest.Object) bool {
	return !isEncrypted(object) && !object.IsMarked(manifest.Unknown, nil)
}

// isKnownReference reports whether the tree shows which object the reference at a path names.
func isKnownReference(object *manifest.Object, path manifest.Path) bool {
	namespace := path.Key("namespace")
	if _, isWritten := namespace.Get(object.Value); !isWritten {
		namespace = manifest.Keys("metadata", "namespace")
	}
	return !object.IsMarked(manifest.Unknown, path.Key("name")) && !object.IsMarked(manifest.Unknown, namespace)
}
