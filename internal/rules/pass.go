package rules

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
)

// Options are the settings that all checks share.
type Options struct {
	Version kube.Version
	// Sources, if any, are the only option sources that annotations may name.
	Sources []string
}

// pass is the state of checking one object.
type pass struct {
	options Options
	object  *manifest.Object
	// noun is what messages call the object.
	noun string
	// replaces is set when the object is judged as an update.
	replaces bool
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
func (p *pass) report(rule finding.Rule, path manifest.Path, message, hint string, cause ...string) {
	if !p.isExplained(path) {
		found := p.object.Finding(rule, p.written(path), message, hint)
		p.findings = append(p.findings, found.Because(cause...))
	}
}

func (p *pass) refuse(rule finding.Rule, path manifest.Path, message, hint string, cause ...string) {
	p.refused = true
	p.report(rule, path, message, hint, cause...)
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
}

func (p *pass) move(from, to manifest.Path) {
	value, _ := from.Get(p.ownValue())
	p.writtenAs[to.String()] = p.written(from)
	from.Delete(p.value)
	to.Set(p.value, value)
}
