package kube

import (
	"sync"
	"sync/atomic"

	"k8s.io/apiserver/pkg/util/compatibility"
	basecompatibility "k8s.io/component-base/compatibility"
)

// The server's validation takes its CEL environment from a process-wide registry. Wrapping the
// registry, where resetting it would also work, keeps whatever the host program registered.
func init() {
	compatibility.DefaultComponentGlobalsRegistry = registry{compatibility.DefaultComponentGlobalsRegistry}
}

type registry struct {
	basecompatibility.ComponentGlobalsRegistry
}

func (r registry) EffectiveVersionFor(component string) basecompatibility.EffectiveVersion {
	if current := emulated.Load(); current != nil && component == basecompatibility.DefaultKubeComponent {
		return current.effective
	}
	return r.ComponentGlobalsRegistry.EffectiveVersionFor(component)
}

// emulation is a stretch of time in which all callers want the same release.
type emulation struct {
	version   Version
	effective basecompatibility.EffectiveVersion
	callers   int
}

var (
	emulated atomic.Pointer[emulation]
	// entrance is held by a caller who waits for another release to finish, so that it cannot starve.
	entrance sync.Mutex
	finished = sync.NewCond(new(sync.Mutex))
)

// Emulate runs work with the server code set to this release. Callers with one version run
// together, and those with another wait their turn, so work must not call Emulate.
func (v Version) Emulate(work func()) {
	current := v.enter()
	defer current.leave()
	work()
}

func (v Version) enter() *emulation {
	entrance.Lock()
	defer entrance.Unlock()
	finished.L.Lock()
	defer finished.L.Unlock()
	for emulated.Load() != nil && emulated.Load().version != v {
		finished.Wait()
	}
	if emulated.Load() == nil {
		emulated.Store(&emulation{version: v, effective: basecompatibility.NewEffectiveVersionFromString(v.String(), "", "")})
	}
	current := emulated.Load()
	current.callers++
	return current
}

func (e *emulation) leave() {
	finished.L.Lock()
	defer finished.L.Unlock()
	e.callers--
	if e.callers == 0 {
		emulated.Store(nil)
		finished.Signal()
	}
}
