package argo

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/manifest"
)

// fields are the properties of a schema, and shape a schema, as JSON has them.
type (
	fields = map[string]any
	shape  = map[string]any
)

var (
	textShape = shape{"type": "string"}
	freeShape = shape{"type": "object", "x-kubernetes-preserve-unknown-fields": true}
	// simpleShapes are those that the words of a description can have, by their suffixes.
	simpleShapes = map[string]shape{
		"":     textShape,
		"bool": {"type": "boolean"},
		"int":  {"type": "integer"},
		"list": listOf(textShape),
		"map":  {"type": "object", "additionalProperties": textShape},
		"free": freeShape,
		"any":  {"x-kubernetes-preserve-unknown-fields": true},
	}
)

func listOf(item shape) shape {
	return shape{"type": "array", "items": item}
}

// objectOf takes its simple fields as words of the form NAME[:SUFFIX], and the others as they are. ! marks a required name.
func objectOf(simple string, others ...fields) shape {
	all := fields{}
	for word := range strings.FieldsSeq(simple) {
		name, suffix, _ := strings.Cut(word, ":")
		all[name] = simpleShapes[suffix]
	}
	for _, more := range others {
		maps.Copy(all, more)
	}
	properties, required := fields{}, []string{}
	for _, marked := range slices.Sorted(maps.Keys(all)) {
		name, isRequired := strings.CutSuffix(marked, "!")
		properties[name] = all[marked]
		if isRequired {
			required = append(required, name)
		}
	}
	return shape{"type": "object", "properties": properties, "required": required}
}

func toolFields() fields {
	variables := listOf(objectOf("code:bool name! value!"))
	return fields{
		"directory": objectOf("disableExtensionFilter:bool exclude include recurse:bool", fields{
			"jsonnet": objectOf("libs:list", fields{"extVars": variables, "tlas": variables}),
		}),
		"helm": objectOf(`apiVersions:list ignoreMissingValueFiles:bool kubeVersion namespace passCredentials:bool releaseName
			skipCrds:bool skipSchemaValidation:bool skipTests:bool valueFiles:list values valuesObject:free version`, fields{
			"fileParameters": listOf(objectOf("name path")),
			"parameters":     listOf(objectOf("forceString:bool name value")),
		}),
		"kustomize": objectOf(`apiVersions:list commonAnnotations:map commonAnnotationsEnvsubst:bool commonLabels:map
			components:list forceCommonAnnotations:bool forceCommonLabels:bool ignoreMissingComponents:bool images:list kubeVersion
			labelIncludeTemplates:bool labelWithoutSelector:bool namePrefix nameSuffix namespace version`, fields{
			"patches": listOf(objectOf("options:free patch path", fields{
				"target": objectOf("annotationSelector group kind labelSelector name namespace version"),
			})),
			"replicas": listOf(objectOf("count!:any name!")),
		}),
		"plugin": objectOf("name", fields{
			"env":        listOf(objectOf("name! value!")),
			"parameters": listOf(objectOf("array:list map:map name string")),
		}),
	}
}

func applicationSpec() shape {
	source := objectOf("chart name path ref repoURL! tagPrefix targetRevision", toolFields())
	return objectOf("project! revisionHistoryLimit:int", fields{
		"destination!": objectOf("name namespace server"),
		"ignoreDifferences": listOf(objectOf(
			"group jqPathExpressions:list jsonPointers:list kind! managedFieldsManagers:list name namespace")),
		"info":    listOf(objectOf("name! value!")),
		"source":  source,
		"sources": listOf(source),
		"sourceHydrator": objectOf("", fields{
			"drySource!":  objectOf("path! repoURL! targetRevision!", toolFields()),
			"hydrateTo":   objectOf("targetBranch!"),
			"syncSource!": objectOf("path! repoURL targetBranch!"),
		}),
		"syncPolicy": objectOf("syncOptions:list", fields{
			"automated":                objectOf("allowEmpty:bool enabled:bool prune:bool selfHeal:bool"),
			"managedNamespaceMetadata": objectOf("annotations:map labels:map"),
			"retry":                    objectOf("limit:int refresh:bool", fields{"backoff": objectOf("duration factor:int maxDuration")}),
		}),
	})
}

// setSpec leaves a generator's own template free: the Applications that come of it are judged.
func setSpec() shape {
	selector := objectOf("matchLabels:map", fields{"matchExpressions": listOf(objectOf("key! operator! values:list"))})
	patterns := listOf(objectOf("exclude:bool path!"))
	const outside = "clusterDecisionResource:free plugin:free pullRequest:free scmProvider:free"
	known := fields{
		"clusters": objectOf("flatList:bool template:free values:map", fields{"selector": selector}),
		"git": objectOf("pathParamPrefix repoURL! requeueAfterSeconds:int revision! template:free values:map",
			fields{"directories": patterns, "files": patterns}),
		"list":     objectOf("elementsYaml template:free", fields{"elements": listOf(simpleShapes["any"])}),
		"selector": selector,
	}
	nested := fields{"generators!": listOf(objectOf(outside+" matrix:any merge:any", known))}
	return objectOf("applyNestedSelectors:bool goTemplate:bool goTemplateOptions:list templatePatch", fields{
		"generators!": listOf(objectOf(outside, known, fields{
			"matrix": objectOf("template:free", nested),
			"merge":  objectOf("mergeKeys!:list template:free", nested),
		})),
		"ignoreApplicationDifferences": listOf(objectOf("jqPathExpressions:list jsonPointers:list name")),
		"preservedFields":              objectOf("annotations:list labels:list"),
		"strategy":                     objectOf("deletionOrder rollingSync:free type"),
		"syncPolicy": objectOf("preserveResourcesOnDeletion:bool", fields{
			"applicationsSync": shape{"type": "string", "enum": []string{"create-only", "create-update", "create-delete", "sync"}},
		}),
		"template!": objectOf("", fields{
			"metadata!": objectOf("annotations:map finalizers:list labels:map name namespace"),
			"spec!":     applicationSpec(),
		}),
	})
}

func projectSpec() shape {
	clusterKinds, namespacedKinds := listOf(objectOf("group! kind! name")), listOf(objectOf("group! kind!"))
	const simple = "description permitOnlyProjectScopedClusters:bool sourceIntegrity:free sourceNamespaces:list sourceRepos:list"
	return objectOf(simple, fields{
		"clusterResourceBlacklist": clusterKinds, "clusterResourceWhitelist": clusterKinds,
		"namespaceResourceBlacklist": namespacedKinds, "namespaceResourceWhitelist": namespacedKinds,
		"destinationServiceAccounts": listOf(objectOf("defaultServiceAccount! namespace server!")),
		"destinations":               listOf(objectOf("name namespace server")),
		"orphanedResources":          objectOf("warn:bool", fields{"ignore": listOf(objectOf("group kind name"))}),
		"roles": listOf(objectOf("description groups:list name! policies:list", fields{
			"jwtTokens": listOf(objectOf("exp:int iat!:int id")),
		})),
		"signatureKeys": listOf(objectOf("keyID!")),
		"syncWindows": listOf(objectOf(`andOperator:bool applications:list clusters:list description duration kind
			manualSync:bool namespaces:list schedule syncOverrun:bool timeZone`)),
	})
}

// crds have the fields of any release of Argo CD 3.
var crds = sync.OnceValue(func() (objects []*manifest.Object) {
	const format = `{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
		"metadata": {"name": "%[2]ss.argoproj.io"},
		"spec": {"group": "argoproj.io", "scope": "Namespaced", "names": {"kind": %[1]q, "plural": "%[2]ss"},
			"versions": [{"name": "v1alpha1", "served": true, "storage": true, "schema": {"openAPIV3Schema": %[3]s}}]}}`
	for i, spec := range []shape{applicationSpec(), setSpec(), projectSpec()} {
		kind := []schema.GroupKind{applicationKind, setKind, projectKind}[i].Kind
		root := objectOf("apiVersion kind operation:free status:free", fields{"metadata": shape{"type": "object"}, "spec!": spec})
		encoded, _ := json.Marshal(root) // It is all maps, lists and strings.
		file := &manifest.File{Name: "Argo CD", Text: fmt.Sprintf(format, kind, strings.ToLower(kind), encoded)}
		parsed, _ := file.Objects()
		objects = append(objects, parsed...)
	}
	return objects
})

// installKinds adds those that a cluster lacks. A tree that has its own copy replaces this one without a comparison.
func installKinds(c *cluster.Cluster) {
	for _, crd := range crds() {
		definition, err := cluster.AssumeDefined(crd, c.Options())
		if err != nil {
			panic(fmt.Sprintf("the CRDs of Argo CD are damaged: %v", err))
		}
		if c.CRD(definition.Defines()) == nil {
			c.Put(cluster.Write{Object: cluster.Assumed(crd), Definition: definition})
		}
	}
}
