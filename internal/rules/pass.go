package rules

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	utilnet "k8s.io/apimachinery/pkg/util/net"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/apiserver/typedpatch"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/secret"
)

// Options are the settings that all checks share.
type Options struct {
	Version kube.Version
	// Sources, if any, are the only option sources that annotations may name.
	Sources []string
	// AllowAlpha makes a breaking change to an alpha version a warning.
	AllowAlpha bool
	// NodePorts is the cluster's range, or empty for the default. APIs are the built-in versions that it has switched on.
	NodePorts utilnet.PortRange
	APIs      []string
	// ReportsUnchecked makes a finding of each object or field that cannot be known.
	ReportsUnchecked bool
	// Sender is that of the object that is being checked.
	Sender Sender
	// Previous is what was last written under the name of the object that is being checked, or nil.
	Previous *manifest.Object
	// Secrets, if set, gathers the values that must stay out of the run's report.
	Secrets *secret.Set
}

// Sender is what a verdict, or its hints, must know of how an object reaches the server.
type Sender struct {
	Method profile.Method
	// Replaces is set if a client-side update sends the whole object, and no patch.
	Replaces bool
	// Normalizes is set if it works as Flux's ssa package does: see normalize.go.
	Normalizes bool
	// Reencodes is set if it parses the object and writes it anew, so that no repeated key arrives.
	Reencodes bool
	// Release is the name of the Helm release that rendered the object, if one did.
	Release string
	// Unrepeatable is set if its templates draw at random or read the clock.
	Unrepeatable bool
	// IsCertain is set if unknown values may change the object anywhere. It says which of its values they cannot.
	IsCertain func(manifest.Path) bool
}

// pass is the state of checking one object.
type pass struct {
	options Options
	object  *manifest.Object
	// noun is what messages call the object.
	noun string
	// builtIn is set for an object of one of Kubernetes' own kinds, other than a CRD.
	builtIn bool
	// replaces is set when the object is judged as an update.
	replaces bool
	// dropsUnknown is set if the sender reads the object into its Go type, which loses the keys that are no fields.
	dropsUnknown bool
	// literal is set when a misspelt key counts for nothing, as it does in a cluster that pruned it.
	literal bool
	// value is the object, with the mistakes found so far mended in a copy.
	value    map[string]any
	copied   bool
	findings []finding.Finding
	// refused is set once the server would not store the object.
	refused bool
	// explained holds the paths at and beneath which further findings would only be consequences.
	explained map[string]bool
	// removedKeys are the names that mending took out; later steps will miss them.
	removedKeys []string
	// removed are the paths of those, and of the list items that a request must leave out.
	removed []manifest.Path
	// writtenAs maps the path of a key that mending moved to where the file has it.
	writtenAs map[string]manifest.Path
}

func newPass(object *manifest.Object, noun string, options Options) *pass {
	return &pass{
		options: options, object: object, noun: noun, value: object.Value,
		explained: map[string]bool{}, writtenAs: map[string]manifest.Path{},
	}
}

// report adds a finding at a path of the mended value, unless an earlier one explains it.
// The cause is needed where a rule can find several mistakes at one path; see finding.Finding.Because.
func (p *pass) report(rule finding.Rule, path manifest.Path, message, hint string, cause ...string) reported {
	if p.isExplained(path) {
		return reported{}
	}
	found := p.object.Finding(rule, p.written(path), message, hint)
	p.findings = append(p.findings, found.Because(cause...))
	return reported{&p.findings[len(p.findings)-1]}
}

// reported is the latest finding of a pass, if it was added.
type reported struct {
	found *finding.Finding
}

// inGo gives the hint for someone who edits the Go, which names markers and not keys.
func (r reported) inGo(hint string) {
	if r.found != nil {
		r.found.GoHint = hint
	}
}

func (p *pass) refuse(rule finding.Rule, path manifest.Path, message, hint string, cause ...string) {
	p.refused = true
	p.report(rule, path, message, hint, cause...)
}

// refuseOnServerSide is for what client-side apply takes.
func (p *pass) refuseOnServerSide(rule finding.Rule, path manifest.Path, message, hint string, cause ...string) {
	if p.isClientSide() {
		return
	}
	p.refused = true
	if added := p.report(rule, path, message, hint, cause...); added.found != nil {
		added.found.Circumstances.ServerSide = true
	}
}

func (p *pass) isClientSide() bool {
	return p.options.Sender.Method == profile.ClientSide
}

func (p *pass) explain(path manifest.Path) {
	p.explained[path.String()] = true
}

func (p *pass) isExplained(path manifest.Path) bool {
	for ; len(p.explained) > 0 && len(path) > 0; path = path.Parent() {
		if p.explained[path.String()] {
			return true
		}
	}
	return false
}

func (p *pass) written(path manifest.Path) manifest.Path {
	for length := len(path); len(p.writtenAs) > 0 && length > 0; length-- {
		if original, moved := p.writtenAs[path[:length].String()]; moved {
			return slices.Concat(original, path[length:])
		}
	}
	return path
}

func (p *pass) get(path manifest.Path) any {
	value, _ := path.Get(p.value)
	return value
}

func (p *pass) has(path manifest.Path) bool {
	_, found := path.Get(p.value)
	return found
}

func (p *pass) ownValue() map[string]any {
	if !p.copied {
		p.value = runtime.DeepCopyJSON(p.value)
		p.copied = true
	}
	return p.value
}

func (p *pass) replace(path manifest.Path, value any) {
	path.Set(p.ownValue(), value)
}

func (p *pass) remove(path manifest.Path) {
	path.Delete(p.ownValue())
	p.explain(path)
	p.removedKeys = append(p.removedKeys, path.LastKey())
	p.removed = append(p.removed, path)
}

// sendable returns the mended value without its removed list items, which it keeps so that paths still hold.
func (p *pass) sendable() map[string]any {
	items := slices.DeleteFunc(slices.Clone(p.removed), func(path manifest.Path) bool { return !path[len(path)-1].IsIndex })
	if len(items) == 0 {
		return p.value
	}
	// Inner lists and later items go first, so that the paths of the others still hold.
	slices.SortFunc(items, func(a, b manifest.Path) int {
		return cmp.Or(len(b)-len(a), b[len(b)-1].Index-a[len(a)-1].Index, strings.Compare(a.String(), b.String()))
	})
	sent := runtime.DeepCopyJSON(p.value)
	for _, item := range slices.CompactFunc(items, slices.Equal) {
		value, _ := item.Parent().Get(sent)
		index := item[len(item)-1].Index
		if list, isList := value.([]any); isList && index < len(list) {
			item.Parent().Set(sent, slices.Delete(list, index, index+1))
		}
	}
	return sent
}

// describe quotes the value at a path for a message, or names its type if it is secret.
func (p *pass) describe(path manifest.Path) string {
	if value := p.get(path); value != nil && p.isSecret(path) {
		return string(typedpatch.ShapeOf(value))
	}
	return manifest.Describe(p.get(path))
}

// isSecret is what each message and hint asks before it shows the value at a path, or anything made of it.
func (p *pass) isSecret(path manifest.Path) bool {
	return p.object.IsSecret(p.written(path))
}

func (p *pass) move(from, to manifest.Path) {
	value, _ := from.Get(p.ownValue())
	p.writtenAs[to.String()] = p.written(from)
	from.Delete(p.value)
	to.Set(p.value, value)
}
