package roundtrip

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/sample"
)

// maxDraws bounds the search for an object around one place.
const maxDraws = 120

// failure is a round trip that has gone wrong.
type failure struct {
	harm    harm
	example map[string]any
	// written is the suspect's value, sent what Go makes of it, and stored what the server then holds. Each may be absent.
	written, sent, stored any
	// isOfOtherType is set if only the type of sent is known.
	isOfOtherType bool
	// detail is the decoder's or the server's message, or names the default that is beaten.
	detail string
}

// try returns nil if the suspect's values survive, and false if no object could be made that has the place.
func (v *versionCheck) try(n *node, s suspect) (failed *failure, isTried bool) {
	if v.endpoint() == nil {
		return nil, true
	}
	v.sampler.Forget()
	for draw := range maxDraws {
		host := v.draw(draw, n, func(sampler *sample.Sampler) any {
			if s.values[0] == absent {
				return absent
			}
			return n.readable(nonZero(sampler, n.schema))
		})
		stored := v.store(host)
		if stored == nil || !v.decodesAround(stored, n) {
			continue
		}
		for _, value := range s.values {
			if failed := v.trip(n, s, with(host, n.path, value)); failed != nil {
				return failed, true
			}
		}
		return nil, true
	}
	// The rules may demand a field that the schema calls optional.
	return nil, s.values[0] == absent && v.isStoredWith(n)
}

func (v *versionCheck) isStoredWith(n *node) bool {
	for draw := range maxDraws {
		if v.store(v.draw(draw, n, func(sampler *sample.Sampler) any { return sampler.Value(n.schema) })) != nil {
			return true
		}
	}
	return false
}

// nonZero avoids the values that Go may rightly leave out.
func nonZero(sampler *sample.Sampler, written *crdschema.Schema) any {
	switch {
	case len(written.Enum) > 0:
	case written.Type == "boolean":
		return true
	case written.Type == "array":
		return sampler.List(written, int(max(ptr.Deref(written.MinItems, 0), 1)))
	case written.Type == "object" && crdschema.Values(written) != nil:
		return sampler.Object(written, 1)
	}
	return sampler.Value(written)
}

// decodesAround makes sure that a failure to decode is the place's own.
func (v *versionCheck) decodesAround(stored map[string]any, n *node) bool {
	return slices.ContainsFunc([]any{sampled, absent}, func(value any) bool {
		_, err := throughGo(with(stored, n.path, value), v.models.of(v.root.Type))
		return err == nil
	})
}

// with returns a copy of an object with another value at a path.
func with(object map[string]any, path manifest.Path, value any) map[string]any {
	object = runtime.DeepCopyJSON(object)
	switch value {
	case sampled:
	case absent:
		path.Delete(object)
	default:
		path.Set(object, runtime.DeepCopyJSONValue(value))
	}
	return object
}

func valueAt(object map[string]any, path manifest.Path) any {
	if value, isThere := path.Get(object); isThere {
		return value
	}
	return absent
}

// trip returns nil unless the server stores the example, and its round trip does one of the suspect's harms at the place.
func (v *versionCheck) trip(n *node, s suspect, example map[string]any) *failure {
	stored := v.store(example)
	if stored == nil {
		return nil
	}
	f := &failure{example: example, written: valueAt(stored, n.path)}
	whole, err := throughGo(stored, v.models.of(v.root.Type))
	if err != nil {
		f.harm = undecodable
		f.detail = decodingProblem(err)
		return f.ifAmong(s.harms)
	}
	if s.sends != nil {
		whole = with(whole, n.path, s.sends)
		f.isOfOtherType = true
	}
	f.sent = valueAt(whole, n.path)
	// Sending back only this place shows that it is at fault. The whole object must then fail too.
	alone := v.endpoint().Replace(stored, with(stored, n.path, v.withoutKnownFaults(n, f.sent, f.written)))
	f.stored = valueAt(alone.Stored, n.path)
	switch {
	case len(alone.Errors) > 0:
		f.harm = refused
		f.detail = rules.FirstError(alone.Errors)
	case f.written == absent:
		f.harm = defaultBeaten
		if f.detail = beatenDefault(n, f.stored); f.detail == "" {
			return nil
		}
	case !reflect.DeepEqual(f.stored, f.written):
		f.harm = changed
	}
	together := v.endpoint().Replace(stored, whole)
	if len(together.Errors) == 0 && (f.harm == refused || reflect.DeepEqual(valueAt(together.Stored, n.path), f.written)) {
		return nil
	}
	return f.ifAmong(s.harms)
}

func (f *failure) ifAmong(harms harm) *failure {
	if f.harm&harms == 0 {
		return nil
	}
	return f
}

// withoutKnownFaults takes out of a struct that was not stored the fields that have been reported for being sent themselves.
func (v *versionCheck) withoutKnownFaults(n *node, sent, written any) any {
	fields, isStruct := sent.(map[string]any)
	if written != absent || !isStruct {
		return sent
	}
	fields = maps.Clone(fields)
	for _, child := range n.children() {
		name := child.Step.Property
		if _, isSent := fields[name]; !isSent || child.Step.IsElement {
			continue
		}
		fields[name] = v.withoutKnownFaults(child, fields[name], absent)
		if v.confirmed[suspicion{child.Field.RawField, alwaysSent}] {
			delete(fields, name)
		}
	}
	return fields
}

// beatenDefault names a field at or beneath a place whose value is not its default, or is "".
func beatenDefault(n *node, stored any) string {
	if usual := crdschema.Decoded(n.schema.Default); usual != nil && n.schema.Type != "object" && !reflect.DeepEqual(usual, stored) {
		return fmt.Sprintf("%s is then stored as %s, against its default of %s", n.name, describe(stored), describe(usual))
	}
	fields, _ := stored.(map[string]any)
	for _, child := range n.children() {
		if value, isThere := fields[child.Step.Property]; isThere && !child.Step.IsElement {
			if beaten := beatenDefault(child, value); beaten != "" {
				return beaten
			}
		}
	}
	return ""
}

// decodingProblem leaves out the names of the model, which are not the user's.
func decodingProblem(err error) string {
	if mismatch, isMismatch := errors.AsType[*json.UnmarshalTypeError](err); isMismatch {
		return fmt.Sprintf("a Go %s cannot hold the %s", mismatch.Type.Kind(), mismatch.Value)
	}
	return strings.TrimPrefix(err.Error(), "json: ")
}

func describe(value any) string {
	if value == absent {
		return "nothing"
	}
	return manifest.Describe(value)
}

func (f *failure) describe(n *node) string {
	stored := fmt.Sprintf("%s: %s is stored", n.name, describe(f.written))
	sending := "sends it back as " + describe(f.sent)
	switch {
	case f.written == absent:
		stored = fmt.Sprintf("%s is optional", n.name)
		sending = "always sends it"
	case f.sent == absent:
		sending = "leaves it out of an update"
	case f.isOfOtherType:
		sending = "sends it back as another type"
	}
	switch {
	case f.harm == undecodable:
		return fmt.Sprintf("%s, but Go cannot decode it, which stops the informer of the whole kind: %s", stored, f.detail)
	case f.harm == refused:
		return fmt.Sprintf("%s, but a Go client %s, which the server refuses: %s", stored, sending, f.detail)
	case f.harm == defaultBeaten:
		return fmt.Sprintf("%s, but a Go client %s, and %s", stored, sending, f.detail)
	case f.stored == absent:
		return fmt.Sprintf("%s, but a Go client %s, which erases it", stored, sending)
	}
	return fmt.Sprintf("%s, but a Go client %s, and it becomes %s", stored, sending, describe(f.stored))
}
