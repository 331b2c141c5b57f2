package flux

import (
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/kustomize"
)

// unknownValue stands for the value of a variable that the tree does not show. An object that gets it is not judged.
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
	for i, from := range k.spec.PostBuild.SubstituteFrom {
		id := cluster.ID{GroupKind: schema.GroupKind{Kind: from.Kind}, Namespace: k.id.Namespace, Name: from.Name}
		if source := c.Get(id); source != nil {
			if isKnown(source.Written) {
				c.Disclose(source.Value())
			}
			maps.Copy(v.Values, dataOf(source))
			continue
		}
		place := deploy.At(k.object, manifest.Keys("spec", "postBuild", "substituteFrom").Index(i).Key("name"))
		need := deploy.Need{Object: id, Effect: deploy.CannotRender, Optional: from.Optional, Place: place}
		if from.Optional {
			need.Effect = deploy.FailsAndRetries
		}
		if isKnownID(id) {
			v.needs = append(v.needs, need)
		}
		// A missing ConfigMap that is optional gives nothing. A Secret may be made outside the tree.
		if !from.Optional || from.Kind == "Secret" || !isKnownID(id) {
			v.Unknown = unknownValue
		}
	}
	maps.Copy(v.Values, k.spec.PostBuild.Substitute)
	return v
}

// dataOf returns the variables of a ConfigMap or a Secret. Flux removes their line breaks.
func dataOf(source *cluster.Object) map[string]string {
	data, _ := source.Value()["data"].(map[string]any)
	values := map[string]string{}
	encrypted := isEncrypted(source.Written)
	for key, value := range data {
		text, _ := value.(string)
		if source.ID.GroupKind.Kind == "Secret" && !strings.Contains(text, unknownValue) {
			decoded, _ := base64.StdEncoding.DecodeString(text) // The Secret has its own finding if this fails.
			text = string(decoded)
		}
		if encrypted {
			text = unknownValue
		}
		values[key] = strings.ReplaceAll(text, "\n", "")
	}
	return values
}

func isEncrypted(object *manifest.Object) bool {
	const mark = "ENC[AES256_GCM"
	if object.Value["sops"] != nil || hasText(object.Value["data"], mark) {
		return true
	}
	if object.Kind() != "Secret" {
		return false
	}
	// A secretGenerator encodes the encrypted file, which Flux would have decrypted first.
	data, _ := object.Value["data"].(map[string]any)
	for _, value := range data {
		text, _ := value.(string)
		decoded, _ := base64.StdEncoding.DecodeString(text) // The Secret has its own finding if this fails.
		if strings.Contains(string(decoded), mark) {
			return true
		}
	}
	return false
}

func isKnownID(id cluster.ID) bool {
	return !strings.Contains(id.Namespace, unknownValue) && !strings.Contains(id.Name, unknownValue)
}

// isKnown reports whether the tree shows all of an object.
func isKnown(object *manifest.Object) bool {
	return !isEncrypted(object) && !hasText(object.Value, unknownValue)
}

func hasText(value any, part string) bool {
	switch value := value.(type) {
	case string:
		return strings.Contains(value, part)
	case []any:
		return slices.ContainsFunc(value, func(item any) bool { return hasText(item, part) })
	case map[string]any:
		for key, item := range value {
			if strings.Contains(key, part) || hasText(item, part) {
				return true
			}
		}
	}
	return false
}
