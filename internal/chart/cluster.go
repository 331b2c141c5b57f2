package chart

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/cozystack/crdgate/internal/apiserver/decode"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
)

// Cluster is what a cluster holds at one moment.
type Cluster struct {
	// complete is set when the user has listed what is there, so that the rest is known to be missing.
	complete bool
	crds     map[schema.GroupKind]*item
	objects  map[identity]*item
}

// identity is what makes two objects the same one.
type identity struct {
	schema.GroupKind
	namespace, name string
}

func (id identity) String() string {
	return id.Kind + " " + strings.TrimPrefix(id.namespace+"/"+id.name, "/")
}

// freshCluster has what every API server starts with, and the given namespaces.
func freshCluster(namespaces ...string) *Cluster {
	c := &Cluster{crds: map[schema.GroupKind]*item{}, objects: map[identity]*item{}}
	for _, name := range append([]string{"default", "kube-node-lease", "kube-public", "kube-system"}, namespaces...) {
		metadata := map[string]any{"name": name, "labels": map[string]any{"kubernetes.io/metadata.name": name}}
		c.add(&item{Object: &manifest.Object{Value: map[string]any{"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}}}, "")
	}
	spec := map[string]any{"type": "ClusterIP", "clusterIP": "10.96.0.1", "ports": []any{map[string]any{"name": "https", "port": int64(443)}}}
	service := map[string]any{"apiVersion": "v1", "kind": "Service", "metadata": map[string]any{"name": "kubernetes"}, "spec": spec}
	c.add(&item{Object: &manifest.Object{Value: service}}, "default")
	return c
}

// Installed reads the CRDs and objects that a cluster has. They are taken as they are, not judged.
func Installed(sources []source.File, options rules.Options) (*Cluster, finding.Result) {
	type found struct {
		*item
		err error
	}
	all, scanned := source.Collect(source.Scan{Everything: true}, sources, func(object *manifest.Object, _ source.Ref) (found, bool) {
		i := &item{Object: object, origin: preinstalled}
		var err error
		if object.IsCRD() {
			if i.definition.CRD, err = decode.Defaulted(object); err == nil {
				i.definition.Object, i.kind = object, rules.NewKind(i.definition.CRD, options)
			}
		}
		return found{i, err}, true
	})
	cluster := freshCluster()
	cluster.complete = true
	var failures finding.Result
	for _, each := range all {
		cluster.add(each.item, "default")
		if each.err != nil {
			failures.Fail(each.err)
		}
	}
	failures.Add(finding.Result{Findings: scanned.Findings, Failures: scanned.Failures, Skipped: scanned.Skipped})
	return cluster, failures
}

func (c *Cluster) clone() *Cluster {
	return &Cluster{complete: c.complete, crds: maps.Clone(c.crds), objects: maps.Clone(c.objects)}
}

func defines(crd *item) schema.GroupKind {
	return schema.GroupKind{Group: crd.Text("spec", "group"), Kind: crd.Text("spec", "names", "kind")}
}

func (c *Cluster) add(i *item, defaultNamespace string) {
	if i.IsCRD() {
		c.crds[defines(i)] = i
	}
	c.objects[c.identify(i, defaultNamespace)] = i
}

func (c *Cluster) identify(i *item, defaultNamespace string) identity {
	return c.identityOf(i.GVK().GroupKind(), cmp.Or(i.Text("metadata", "namespace"), defaultNamespace), i.Name())
}

// client-go's scheme does not record scope.
var clusterScopedKind = regexp.MustCompile(`^(Namespace|Node|PersistentVolume|CustomResourceDefinition|APIService|CSIDriver|CSINode|Cluster\w+|\w+Class|\w+WebhookConfiguration|\w+AdmissionPolicy(Binding)?)$`)

func (c *Cluster) identityOf(kind schema.GroupKind, namespace, name string) identity {
	if crd := c.crds[kind]; crd != nil && crd.Text("spec", "scope") == "Cluster" || isBuiltIn(kind.Group) && clusterScopedKind.MatchString(kind.Kind) {
		namespace = ""
	}
	return identity{kind, namespace, name}
}

func isBuiltIn(group string) bool {
	return scheme.Scheme.IsGroupRegistered(group) || group == "apiextensions.k8s.io" || group == "apiregistration.k8s.io"
}

func servedVersions(crd *item) (versions []string) {
	written, _ := manifest.Keys("spec", "versions").Get(crd.Value)
	entries, _ := written.([]any)
	for _, entry := range entries {
		if version, _ := entry.(map[string]any); version["served"] == true {
			versions = append(versions, fmt.Sprint(version["name"]))
		}
	}
	return versions
}

func serves(crd *item, kind schema.GroupVersionKind) bool {
	return crd != nil && defines(crd) == kind.GroupKind() && slices.Contains(servedVersions(crd), kind.Version)
}

// servesGroup reports whether a lookup in an API version gets an answer, even an empty one.
func (c *Cluster) servesGroup(api schema.GroupVersion) bool {
	for kind, crd := range c.crds {
		if serves(crd, api.WithKind(kind.Kind)) {
			return true
		}
	}
	return isBuiltIn(api.Group) || c.hasAggregated(api)
}

// hasAggregated reports whether an API is there without a CRD, as an APIService or an installed object shows.
func (c *Cluster) hasAggregated(api schema.GroupVersion) bool {
	for id, i := range c.objects {
		isService := id.Kind == "APIService" && id.name == api.Version+"."+api.Group
		if isService || i.origin == preinstalled && i.GVK().GroupVersion() == api && c.crds[id.GroupKind] == nil {
			return true
		}
	}
	return false
}
