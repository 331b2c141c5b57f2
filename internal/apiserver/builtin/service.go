package builtin

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/registry/generic"
	"k8s.io/apiserver/pkg/storage"
	"k8s.io/apiserver/pkg/storage/storagebackend"
	"k8s.io/apiserver/pkg/storage/storagebackend/factory"
	"k8s.io/client-go/tools/cache"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/apis/core/validation"
	"k8s.io/kubernetes/pkg/registry/core/service/ipallocator"
	servicestorage "k8s.io/kubernetes/pkg/registry/core/service/storage"
	netutils "k8s.io/utils/net"
)

// allocate gives a Service its IP families, cluster IPs and node ports, through the hooks of the server's own registry.
// The allocators last for one request, so what the hooks begin needs no finishing.
func (w *write) allocate(ctx context.Context) field.ErrorList {
	service, isService := w.object.(*core.Service)
	if !isService {
		return nil
	}
	old, _ := w.old.(*core.Service)
	registry, err := w.newServiceRegistry(service, old)
	if err != nil {
		return field.ErrorList{field.InternalError(nil, err)}
	}
	if old == nil {
		_, err = registry.BeginCreate(ctx, service, &metav1.CreateOptions{})
	} else {
		_, err = registry.BeginUpdate(ctx, service, old, &metav1.UpdateOptions{})
	}
	if err == nil {
		return nil
	}
	// The hook starts with this validation, and flattens its errors into text.
	if errs := validation.ValidateServiceClusterIPsRelatedFields(service, old); len(errs) > 0 && isAbout(err, errs[0]) {
		return errs
	}
	return allocationErrors(err, service)
}

func isAbout(err error, cause *field.Error) bool {
	return strings.Contains(err.Error(), cause.Error())
}

func (w *write) newServiceRegistry(service, old *core.Service) (*servicestorage.REST, error) {
	families := clusterFamilies(service, old)
	taken := takenBy(w.others(), service)
	ips := map[core.IPFamily]ipallocator.Interface{}
	for _, family := range families {
		ips[family] = &ipAllocator{family: family, service: service.Namespace + "/" + service.Name, taken: taken}
	}
	options := generic.RESTOptions{
		StorageConfig:  &storagebackend.ConfigForResource{},
		Decorator:      noStorage,
		ResourcePrefix: "services",
	}
	ports := newPortAllocator(w.request.NodePorts, taken, old)
	registry, _, _, err := servicestorage.NewREST(options, families[0], ips, ports, nil, nil, nil)
	return registry, err
}

func noStorage(
	*storagebackend.ConfigForResource, string, func(runtime.Object) (string, error), func() runtime.Object, func() runtime.Object,
	storage.AttrFunc, storage.IndexerFuncs, *cache.Indexers,
) (storage.Interface, factory.DestroyFunc, error) {
	return nil, func() {}, nil
}

// clusterFamilies returns the IP families of the simplest cluster that suits a Service, the primary one first.
func clusterFamilies(service, old *core.Service) []core.IPFamily {
	families := familiesOf(service)
	if old != nil {
		families = append(familiesOf(old), families...)
	}
	primary, secondary := core.IPv4Protocol, core.IPv6Protocol
	if len(families) > 0 && families[0] == core.IPv6Protocol {
		primary, secondary = secondary, primary
	}
	policy := service.Spec.IPFamilyPolicy
	if slices.Contains(families, secondary) || policy != nil && *policy == core.IPFamilyPolicyRequireDualStack {
		return []core.IPFamily{primary, secondary}
	}
	return []core.IPFamily{primary}
}

func familiesOf(service *core.Service) []core.IPFamily {
	families := slices.Clone(service.Spec.IPFamilies)
	for _, ip := range append([]string{service.Spec.ClusterIP}, service.Spec.ClusterIPs...) {
		switch {
		case netutils.IsIPv4String(ip):
			families = append(families, core.IPv4Protocol)
		case netutils.IsIPv6String(ip):
			families = append(families, core.IPv6Protocol)
		}
	}
	return families
}

// allocationErrors turns a hook's refusal back into field errors.
func allocationErrors(err error, service *core.Service) field.ErrorList {
	spec := field.NewPath("spec")
	status, isStatus := errors.AsType[*apierrors.StatusError](err)
	if !isStatus {
		return field.ErrorList{field.Invalid(spec.Child("ports"), field.OmitValueType{}, err.Error())}
	}
	var errs field.ErrorList
	for _, cause := range status.ErrStatus.Details.Causes {
		if cause.Field == "" {
			// Only the port of the health check is refused with no field.
			errs = append(errs, field.Invalid(spec.Child("healthCheckNodePort"), service.Spec.HealthCheckNodePort, cause.Message))
		} else {
			errs = append(errs, parseCause(cause))
		}
	}
	return errs
}

// parseCause reads a message of the form `Invalid value: <JSON>: <detail>`.
func parseCause(cause metav1.StatusCause) *field.Error {
	parsed := &field.Error{Type: field.ErrorType(cause.Type), Field: cause.Field, BadValue: field.OmitValueType{}}
	parsed.Detail = strings.TrimPrefix(cause.Message, parsed.Type.String()+": ")
	var text json.RawMessage
	if err := json.NewDecoder(strings.NewReader(parsed.Detail)).Decode(&text); err != nil {
		return parsed
	}
	var value any
	if err := utiljson.Unmarshal(text, &value); err != nil {
		return parsed
	}
	parsed.BadValue = value
	parsed.Detail = strings.TrimPrefix(parsed.Detail, string(text)+": ")
	return parsed
}
