package builtin

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"iter"
	"math"
	"net"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/registry/core/service/ipallocator"
	"k8s.io/kubernetes/pkg/registry/core/service/portallocator"
	netutils "k8s.io/utils/net"
)

// What a real server would pick at random is picked here from where no Service may ask for it: node ports from outside
// the range, and IPs from the reserved 240.0.0.0/8 and the discard-only 100::/64.
var defaultNodePorts = utilnet.PortRange{Base: 30000, Size: 2768}

const (
	madeUpIPv4Prefix = "\xf0"
	madeUpIPv6Prefix = "\x01\x00\x00\x00\x00\x00\x00\x00"
)

// allocations are what the other Services hold.
type allocations struct {
	ips   sets.Set[string]
	ports sets.Set[int]
}

// takenBy reads the other Services only when asked, since most Services name no IP or node port.
func takenBy(others iter.Seq[map[string]any], service *core.Service) func() allocations {
	return sync.OnceValue(func() allocations {
		taken := allocations{ips: sets.New[string](), ports: sets.New[int]()}
		for other := range others {
			identity := unstructured.Unstructured{Object: other}
			if identity.GetName() != service.Name || identity.GetNamespace() != service.Namespace {
				taken.add(other)
			}
		}
		return taken
	})
}

func (a allocations) add(service map[string]any) {
	spec, _ := service["spec"].(map[string]any)
	ips, _ := spec["clusterIPs"].([]any)
	for _, written := range append([]any{spec["clusterIP"]}, ips...) {
		text, _ := written.(string)
		if ip := netutils.ParseIPSloppy(text); ip != nil && !isMadeUp(ip) {
			a.ips.Insert(ip.String())
		}
	}
	numbers := []any{spec["healthCheckNodePort"]}
	ports, _ := spec["ports"].([]any)
	for _, item := range ports {
		port, _ := item.(map[string]any)
		numbers = append(numbers, port["nodePort"])
	}
	for _, written := range numbers {
		if number, isNumber := written.(int64); isNumber {
			a.ports.Insert(int(number))
		}
	}
}

func isMadeUp(ip net.IP) bool {
	return bytes.HasPrefix(ip.To4(), []byte(madeUpIPv4Prefix)) || bytes.HasPrefix(ip, []byte(madeUpIPv6Prefix))
}

// ipAllocator takes any free IP, because the cluster's service CIDR is not known. It has the methods that the hooks call.
type ipAllocator struct {
	ipallocator.Interface
	family  core.IPFamily
	service string
	taken   func() allocations
}

func (a *ipAllocator) Allocate(ip net.IP) error {
	if a.taken().ips.Has(ip.String()) {
		return ipallocator.ErrAllocated
	}
	return nil
}

func (a *ipAllocator) AllocateNext() (net.IP, error) {
	digest := sha256.Sum256([]byte(a.service))
	if a.family == core.IPv6Protocol {
		return slices.Concat([]byte(madeUpIPv6Prefix), digest[:])[:net.IPv6len], nil
	}
	return slices.Concat([]byte(madeUpIPv4Prefix), digest[:])[:net.IPv4len], nil
}

func (a *ipAllocator) Release(net.IP) error {
	return nil
}

// portAllocator hands out the node ports of one request. It has the methods that the hooks call.
type portAllocator struct {
	portallocator.Interface
	ports utilnet.PortRange
	taken func() allocations
	own   sets.Set[int]
}

func newPortAllocator(ports utilnet.PortRange, taken func() allocations, old *core.Service) *portAllocator {
	own := sets.New[int]()
	if old != nil {
		own.Insert(int(old.Spec.HealthCheckNodePort))
		for _, port := range old.Spec.Ports {
			own.Insert(int(port.NodePort))
		}
	}
	return &portAllocator{ports: cmp.Or(ports, defaultNodePorts), taken: taken, own: own}
}

func (a *portAllocator) Allocate(port int) error {
	if !a.ports.Contains(port) {
		return &portallocator.ErrNotInRange{ValidPorts: a.ports.String()}
	}
	if a.own.Has(port) || a.taken().ports.Has(port) {
		return portallocator.ErrAllocated
	}
	a.own.Insert(port)
	return nil
}

func (a *portAllocator) AllocateNext() (int, error) {
	for port := math.MaxUint16; port > 0; port-- {
		if !a.own.Has(port) && (!a.ports.Contains(port) || a.ports.Size == math.MaxUint16) {
			a.own.Insert(port)
			return port, nil
		}
	}
	return 0, portallocator.ErrFull
}

func (a *portAllocator) Release(port int) error {
	a.own.Delete(port)
	return nil
}
