package kinds

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/profile"
)

// history is what the older releases had of a kind, as config/crd/bases of its controller shows. Releases are by minor version.
type history struct {
	// since is the first release with the kind, and currentSince the first with its current version. Both may be 0.
	since, currentSince int
	// removed has the first release without each older version.
	removed map[string]int
	// added has the fields of the spec that each release brought.
	added map[int][]string
}

var (
	betas     = map[string]int{"v1beta1": 7, "v1beta2": 8}
	lateBetas = map[string]int{"v1beta1": 7, "v1beta2": 9}
)

var histories = map[string]history{
	"HelmRelease": {removed: map[string]int{"v2beta1": 7, "v2beta2": 8}, added: map[int][]string{
		4: {"install.disableSchemaValidation", "upgrade.disableSchemaValidation"},
		5: {"install.disableTakeOwnership", "upgrade.disableTakeOwnership"},
		7: {"commonMetadata", "dependsOn.readyExpr", "install.strategy", "kubeConfig.configMapRef", "upgrade.strategy"},
		8: {"healthCheckExprs", "install.serverSideApply", "rollback.serverSideApply", "upgrade.serverSideApply", "waitStrategy"},
		9: {"postRenderStrategy", "upgrade.chartNameChangeStrategy", "valuesFrom.literal"},
	}},
	"Kustomization": {removed: betas, added: map[int][]string{
		5: {"deletionPolicy", "healthCheckExprs"},
		6: {"decryption.serviceAccountName"},
		7: {"dependsOn.readyExpr", "ignoreMissingComponents", "kubeConfig.configMapRef"},
		9: {"buildMetadata", "ignore", "postBuild.substituteStrategy"},
	}},
	"Bucket": {currentSince: 4, removed: betas, added: map[int][]string{
		4: {"certSecretRef", "proxySecretRef", "sts"}, 7: {"serviceAccountName"},
	}},
	"GitRepository":  {removed: betas, added: map[int][]string{4: {"provider"}, 6: {"sparseCheckout"}, 7: {"serviceAccountName"}}},
	"HelmChart":      {removed: betas},
	"HelmRepository": {removed: betas},
	"OCIRepository": {currentSince: 6, removed: map[string]int{"v1beta2": 8}, added: map[int][]string{
		4: {"proxySecretRef"}, 9: {"verify.trustedRootSecretRef"},
	}},
	"ExternalArtifact":  {since: 7},
	"ArtifactGenerator": {since: 7},
	"Alert":             {removed: lateBetas},
	"Provider": {removed: lateBetas, added: map[int][]string{
		6: {"commitStatusExpr", "serviceAccountName"}, 7: {"proxySecretRef"},
	}},
	"Receiver": {removed: lateBetas, added: map[int][]string{5: {"resourceFilter"}, 9: {"oidcProviders", "resources.filter"}}},
	"ImagePolicy": {currentSince: 7, removed: lateBetas, added: map[int][]string{
		6: {"digestReflectionPolicy", "interval"}, 7: {"suspend"},
	}},
	"ImageRepository": {currentSince: 7, removed: lateBetas, added: map[int][]string{4: {"proxySecretRef"}}},
	"ImageUpdateAutomation": {currentSince: 7, removed: lateBetas, added: map[int][]string{
		5: {"git.commit.messageTemplateValues"}, 9: {"git.commit.signingKey.type"},
	}},
}

// RemovedIn returns the first minor release that no longer serves a version of a kind, or 0.
func RemovedIn(kind, version string) int {
	return histories[kind].removed[version]
}

// asOf returns a CRD of the newest release as an older one has it, or nil if that lacks the kind.
func asOf(minor int, crd *manifest.Object) *manifest.Object {
	past := histories[crd.Text("spec", "names", "kind")]
	switch {
	case minor >= profile.NewestFlux:
		return crd
	case minor < past.since:
		return nil
	}
	older := *crd
	older.Value = runtime.DeepCopyJSON(crd.Value)
	stored := storedVersion(older.Value)
	for release, fields := range past.added {
		for _, field := range fields {
			if release > minor {
				removeField(schemaOf(stored), strings.Split("spec."+field, "."))
			}
		}
	}
	if minor < past.currentSince {
		stored["name"] = "v1beta2"
	}
	versions := []any{stored}
	for _, name := range slices.Sorted(maps.Keys(past.removed)) {
		if minor < past.removed[name] && name != stored["name"] {
			versions = append(versions, olderVersion(name, stored))
		}
	}
	versionsPath.Set(older.Value, versions)
	return &older
}

// olderVersion takes any field. Flux converts nothing, so one that the stored version lacks is lost, which is then the finding.
func olderVersion(name string, stored map[string]any) map[string]any {
	version := runtime.DeepCopyJSON(stored)
	version["name"] = name
	version["storage"] = false
	keepUnknownFields(fieldOf(schemaOf(version), "spec"))
	return version
}

var versionsPath = manifest.Keys("spec", "versions")

// storedVersion takes a CRD of the newest release, which has one version.
func storedVersion(crd map[string]any) map[string]any {
	version, _ := versionsPath.Index(0).Get(crd)
	return version.(map[string]any)
}

func schemaOf(version map[string]any) map[string]any {
	return child(child(version, "schema"), "openAPIV3Schema")
}

func child(node map[string]any, key string) map[string]any {
	entries, _ := node[key].(map[string]any)
	return entries
}

// fieldOf returns the schema of a field or, for a list, of its items.
func fieldOf(node map[string]any, name string) map[string]any {
	field := child(child(node, "properties"), name)
	if items := child(field, "items"); items != nil {
		return items
	}
	return field
}

// removeField also takes away the rules on its way, which may read the field.
func removeField(node map[string]any, path []string) {
	rules, _ := node["x-kubernetes-validations"].([]any)
	if rules != nil {
		node["x-kubernetes-validations"] = slices.DeleteFunc(rules, func(rule any) bool {
			return strings.Contains(rule.(map[string]any)["rule"].(string), "."+path[len(path)-1])
		})
	}
	if len(path) == 1 {
		delete(child(node, "properties"), path[0])
		return
	}
	removeField(fieldOf(node, path[0]), path[1:])
}

func keepUnknownFields(node map[string]any) {
	for name := range child(node, "properties") {
		node["x-kubernetes-preserve-unknown-fields"] = true
		keepUnknownFields(fieldOf(node, name))
	}
}
