package argo

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/workload"
)

const (
	defaultNamespace = "argocd"
	settingsName     = "argocd-cm"
	parametersName   = "argocd-cmd-params-cm"
)

// Setup is what a tree says of its Argo CD.
type Setup struct {
	namespace string
	// addresses are those of the tree's own repository.
	addresses []string
	// version is as its image has it, in the file shownBy.
	version, shownBy string
	// settings and parameters are the data of its two ConfigMaps, or nil.
	settings, parameters map[string]string
	// isHidden is set if the tree installs Argo CD in a way that does not show those.
	isHidden bool
	clusters []registration
}

// digest is the same for two setups under which an Application does the same.
func (s *Setup) digest() string {
	return fmt.Sprintf("%q %q %q %q %t %v", s.namespace, s.addresses, s.settings, s.parameters, s.isHidden, s.clusters)
}

// namespaceIn takes Argo CD to be where its settings are or, without those, where the Applications are.
func namespaceIn(objects []*manifest.Object) string {
	var namespaces []string
	for _, object := range objects {
		switch namespace := object.Text("metadata", "namespace"); {
		case namespace == "":
		case object.Kind() == "ConfigMap" && object.Name() == settingsName:
			return namespace
		case isUnit(object):
			namespaces = append(namespaces, namespace)
		}
	}
	if len(namespaces) == 0 || slices.Contains(namespaces, defaultNamespace) {
		return defaultNamespace
	}
	return namespaces[0]
}

var argoImage = regexp.MustCompile(`(?:^|/)argocd:(v\d+\.\d+\.\d+)`)

// read takes what an object in Argo CD's namespace says.
func (s *Setup) read(object *manifest.Object) {
	if template, hasOne := workload.TemplateOf(object); hasOne && strings.Contains(object.Name(), "repo-server") {
		for _, container := range workload.Containers(template) {
			if match := argoImage.FindStringSubmatch(container.Key("image").Text()); match != nil {
				s.version, s.shownBy = match[1], object.FileName()
			}
		}
	}
	isChart := func(source manifest.Spot) bool { return source.Key("chart").Text() == "argo-cd" }
	switch kind := object.GVK().GroupKind(); {
	case kind.String() == "ConfigMap" && object.Name() == settingsName:
		s.settings = map[string]string{}
		maps.Copy(s.settings, manifest.DataOf(object.Value))
	case kind.String() == "ConfigMap" && object.Name() == parametersName:
		s.parameters = manifest.DataOf(object.Value)
	case kind.String() == "Secret":
		if registered, isCluster := registrationOf(object); isCluster {
			s.clusters = append(s.clusters, registered)
		}
	case kind == schema.GroupKind{Group: group, Kind: "ArgoCD"},
		kind == applicationKind && slices.ContainsFunc(sourcesOf(manifest.Spot{Object: object}.Key("spec")), isChart):
		s.isHidden = true
	}
}

// setupIn returns what some objects say of an Argo CD whose namespace and repository are known.
func setupIn(known Setup, objects []*manifest.Object) *Setup {
	setup := &Setup{namespace: known.namespace, addresses: known.addresses}
	for _, object := range objects {
		if cmp.Or(object.Text("metadata", "namespace"), setup.namespace) == setup.namespace {
			setup.read(object)
		}
	}
	setup.isHidden = setup.isHidden && setup.settings == nil
	slices.SortFunc(setup.clusters, func(a, b registration) int { return strings.Compare(a.name, b.name) })
	return setup
}

// LateSetup returns what a finished platform says of Argo CD, if that is more than its entry said, and otherwise nil.
func (c *Controller) LateSetup(ctx context.Context, final *cluster.Cluster) *Setup {
	if c.settings.Setup != nil || len(final.List(applicationKind, ""))+len(final.List(setKind, "")) == 0 {
		return nil
	}
	known := c.setup
	if known == nil {
		all := writtenIn(final, "")
		known = &Setup{namespace: namespaceIn(all), addresses: c.ownAddresses(ctx, all)}
	}
	if late := setupIn(*known, writtenIn(final, known.namespace)); !reflect.DeepEqual(late, c.setup) {
		return late
	}
	return nil
}

// writtenIn returns the objects in a namespace, or all for "".
func writtenIn(c *cluster.Cluster, namespace string) (objects []*manifest.Object) {
	for _, object := range c.All() {
		if !object.IsAssumed() && (namespace == "" || object.ID.Namespace == namespace) {
			objects = append(objects, object.Written)
		}
	}
	return objects
}

// chooseVersion lets a release that the user names beat the tree's.
func (c *Controller) chooseVersion(named profile.Argo) {
	shown, isExact := profile.NearestArgo(c.setup.version)
	switch {
	case named.IsKnown:
		c.version, c.reason = named, "set by --argo-version or argoVersion"
	case isExact:
		c.version, c.reason = shown, "read from "+c.setup.shownBy
	case shown.IsKnown:
		c.version, c.reason = shown, fmt.Sprintf("the nearest that crdgate knows to %s, read from %s", c.setup.version, c.setup.shownBy)
	default:
		c.reason = "the newest, since the tree does not say; set --argo-version if yours is older"
	}
}

// awaitsApplications reports whether an Application has been given a health check, so that a wave waits for it.
func (s *Setup) awaitsApplications() bool {
	return s.settings["resource.customizations.health.argoproj.io_Application"] != "" ||
		strings.Contains(s.settings["resource.customizations"], "argoproj.io/Application:")
}

// kindFilter is an item of resource.exclusions or resource.inclusions.
type kindFilter struct {
	APIGroups []string `json:"apiGroups"`
	Kinds     []string `json:"kinds"`
	Clusters  []string `json:"clusters"`
}

// stockExclusions are those of the stock argocd-cm that anyone would write into a file.
const stockExclusions = `
- {apiGroups: ["", discovery.k8s.io], kinds: [Endpoints, EndpointSlice]}
- {apiGroups: [coordination.k8s.io], kinds: [Lease]}
- {apiGroups: [certificates.k8s.io, cert-manager.io], kinds: [CertificateSigningRequest, CertificateRequest]}`

// excluder returns what tells the kinds that Argo CD never applies to a server.
func (s *Setup) excluder(server string) func(schema.GroupKind) bool {
	excluded, included := s.settings["resource.exclusions"], s.settings["resource.inclusions"]
	if s.settings == nil && !s.isHidden {
		excluded = stockExclusions
	}
	filtersIn := func(text string) (filters []kindFilter) {
		_ = yaml.Unmarshal([]byte(text), &filters) // A list that does not parse filters nothing.
		return slices.DeleteFunc(filters, func(f kindFilter) bool { return len(f.Clusters) > 0 && !matchesAny(f.Clusters, server) })
	}
	exclusions, inclusions := filtersIn(excluded), filtersIn(included)
	return func(kind schema.GroupKind) bool {
		isMatch := func(f kindFilter) bool {
			return (len(f.APIGroups) == 0 || matchesAny(f.APIGroups, kind.Group)) && (len(f.Kinds) == 0 || matchesAny(f.Kinds, kind.Kind))
		}
		return slices.ContainsFunc(exclusions, isMatch) || len(inclusions) > 0 && !slices.ContainsFunc(inclusions, isMatch)
	}
}
