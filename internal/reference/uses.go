// Package reference finds the names that lead nowhere. Operators, Jobs and people make objects too, so it reports one only
// where the same unit holds what was plainly meant.
package reference

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/workload"
)

const (
	rbacGroup      = "rbac.authorization.k8s.io"
	admissionGroup = "admissionregistration.k8s.io"
)

var (
	secretKind    = schema.GroupKind{Kind: "Secret"}
	configMapKind = schema.GroupKind{Kind: "ConfigMap"}
	claimKind     = schema.GroupKind{Kind: "PersistentVolumeClaim"}
	serviceKind   = schema.GroupKind{Kind: "Service"}
)

// Use is a place at which one object names another.
type Use struct {
	ID cluster.ID
	At manifest.Spot
	// IsOptional is set if all is well without the other.
	IsOptional bool
	// keys are those that it wants of a Secret or a ConfigMap, and port that of a Service.
	keys []manifest.Spot
	port manifest.Spot
}

type collector struct {
	cluster   *cluster.Cluster
	namespace string
	uses      []Use
}

// add returns the use for the caller to fill in.
func (c *collector) add(kind schema.GroupKind, name manifest.Spot, namespace string) *Use {
	if name.Text() == "" {
		return &Use{}
	}
	c.uses = append(c.uses, Use{ID: c.cluster.IDOf(kind, cmp.Or(namespace, c.namespace), name.Text()), At: name})
	return &c.uses[len(c.uses)-1]
}

// addData takes a reference to a Secret or a ConfigMap, in any of the forms that a Pod has for one.
func (c *collector) addData(kind schema.GroupKind, reference manifest.Spot) {
	name := reference.Key("name")
	if name.Text() == "" {
		name = reference.Key("secretName")
	}
	use := c.add(kind, name, "")
	use.IsOptional = reference.Key("optional").Value() == true
	for _, item := range append(reference.Key("items").Items(), reference) {
		if key := item.Key("key"); key.Text() != "" {
			use.keys = append(use.keys, key)
		}
	}
}

// OfPod returns the Secrets, ConfigMaps and claims that the Pods of an object mount or read.
func OfPod(c *cluster.Cluster, object *manifest.Object, namespace string) []Use {
	found := &collector{cluster: c, namespace: namespace}
	if template, hasOne := workload.TemplateOf(object); hasOne {
		found.addMounts(template)
	}
	return found.uses
}

func (c *collector) addMounts(template manifest.Spot) {
	mounted := map[string]bool{}
	for _, container := range workload.Containers(template) {
		for _, variable := range container.Key("env").Items() {
			c.addData(secretKind, variable.Key("valueFrom", "secretKeyRef"))
			c.addData(configMapKind, variable.Key("valueFrom", "configMapKeyRef"))
		}
		for _, source := range container.Key("envFrom").Items() {
			c.addData(secretKind, source.Key("secretRef"))
			c.addData(configMapKind, source.Key("configMapRef"))
		}
		for _, mount := range append(container.Key("volumeMounts").Items(), container.Key("volumeDevices").Items()...) {
			mounted[mount.Key("name").Text()] = true
		}
	}
	for _, volume := range template.Key("spec", "volumes").Items() {
		first := len(c.uses)
		for _, source := range append(volume.Key("projected", "sources").Items(), volume) {
			c.addData(secretKind, source.Key("secret"))
			c.addData(configMapKind, source.Key("configMap"))
		}
		// The kubelet leaves out a volume that no container mounts. The scheduler wants a claim all the same.
		for i := first; i < len(c.uses); i++ {
			c.uses[i].IsOptional = c.uses[i].IsOptional || !mounted[volume.Key("name").Text()]
		}
		c.add(claimKind, volume.Key("persistentVolumeClaim", "claimName"), "")
	}
}

// usesOf returns all that an object names.
func usesOf(c *cluster.Cluster, object *cluster.Object) []Use {
	found := &collector{cluster: c, namespace: object.ID.Namespace, uses: OfPod(c, object.Written, object.ID.Namespace)}
	if template, hasOne := workload.TemplateOf(object.Written); hasOne {
		spec := template.Key("spec")
		account := spec.Key("serviceAccountName")
		if account.Text() == "" {
			account = spec.Key("serviceAccount")
		}
		found.add(cluster.ServiceAccountKind, account, "")
		found.add(schema.GroupKind{Group: "scheduling.k8s.io", Kind: "PriorityClass"}, spec.Key("priorityClassName"), "")
		found.add(schema.GroupKind{Group: "node.k8s.io", Kind: "RuntimeClass"}, spec.Key("runtimeClassName"), "")
		for _, secret := range spec.Key("imagePullSecrets").Items() {
			found.add(secretKind, secret.Key("name"), "")
		}
	}
	top := manifest.Spot{Object: object.Written}
	switch kind := object.ID.GroupKind; kind.String() {
	case "Ingress.networking.k8s.io":
		found.addBackends(top.Key("spec"))
	case "RoleBinding." + rbacGroup, "ClusterRoleBinding." + rbacGroup:
		found.add(schema.GroupKind{Group: rbacGroup, Kind: top.Key("roleRef", "kind").Text()}, top.Key("roleRef", "name"), "")
		for _, subject := range top.Key("subjects").Items() {
			if subject.Key("kind").Text() == cluster.ServiceAccountKind.Kind {
				found.add(cluster.ServiceAccountKind, subject.Key("name"), subject.Key("namespace").Text())
			}
		}
	case "ValidatingAdmissionPolicyBinding." + admissionGroup, "MutatingAdmissionPolicyBinding." + admissionGroup:
		kind.Kind = strings.TrimSuffix(kind.Kind, "Binding")
		found.add(kind, top.Key("spec", "policyName"), "")
	case "ValidatingWebhookConfiguration." + admissionGroup, "MutatingWebhookConfiguration." + admissionGroup:
		for _, webhook := range top.Key("webhooks").Items() {
			service := webhook.Key("clientConfig", "service")
			found.add(serviceKind, service.Key("name"), service.Key("namespace").Text()).port = service.Key("port")
		}
	case "HorizontalPodAutoscaler.autoscaling":
		found.add(ScaleTarget(object.Written), top.Key("spec", "scaleTargetRef", "name"), "")
	}
	return found.uses
}

func (c *collector) addBackends(spec manifest.Spot) {
	backends := []manifest.Spot{spec.Key("defaultBackend")}
	for _, rule := range spec.Key("rules").Items() {
		for _, path := range rule.Key("http", "paths").Items() {
			backends = append(backends, path.Key("backend"))
		}
	}
	for _, backend := range backends {
		port := backend.Key("service", "port", "name")
		if port.Value() == nil {
			port = backend.Key("service", "port", "number")
		}
		// With this port, AWS's controller takes the name for that of an annotation.
		if port.Text() != "use-annotation" {
			c.add(serviceKind, backend.Key("service", "name"), "").port = port
		}
	}
}

// ScaleTarget returns the kind that an autoscaler scales.
func ScaleTarget(autoscaler *manifest.Object) schema.GroupKind {
	target := manifest.Spot{Object: autoscaler}.Key("spec", "scaleTargetRef")
	return schema.FromAPIVersionAndKind(target.Key("apiVersion").Text(), target.Key("kind").Text()).GroupKind()
}
