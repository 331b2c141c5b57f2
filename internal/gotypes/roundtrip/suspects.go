package roundtrip

import (
	"fmt"
	"go/types"
	"math"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/gotypes"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/sample"
)

// cause is why a round trip fails. It is part of a finding's key.
type cause string

const (
	misreadTag    cause = "tag"
	misreadType   cause = "type"
	ownMarshaller cause = "marshaller"
	zeroOmitted   cause = "zero"
	alwaysSent    cause = "always-sent"
	optionalSpec  cause = "optional-spec"
	unreadable    cause = "unreadable"
	rewritten     cause = "rewritten"
	outOfRange    cause = "range"
)

// harm is a set of the ways in which a round trip can fail.
type harm int

const (
	undecodable harm = 1 << iota
	refused
	changed
	// defaultBeaten is a field that was not stored, and then is, with another value than its default.
	defaultBeaten
)

// suspect is some values that may not survive at a place.
type suspect struct {
	cause cause
	// field is the one to edit.
	field *gotypes.Field
	// values may hold absent and sampled.
	values []any
	// harms are those that show the cause. Nobody minds the others, such as "4h" that becomes "4h0m0s".
	harms harm
	hint  string
	// sends, if set, is what Go is known to send back, where the model cannot tell. It may be absent.
	sends any
}

// special is a stand-in among a suspect's values.
type special int

const (
	absent special = iota
	// sampled is any value that the schema takes.
	sampled
)

// suspects are for a place that Go does read.
func (v *versionCheck) suspects(n *node) (all []suspect) {
	if n.Field == nil {
		return nil
	}
	if !n.Step.IsElement {
		all = append(all, omittedZero(n)...)
	}
	// Only Go writes such a status, and an update of the rest leaves it alone.
	if n.isInStatus() && v.hasStatusSubresource {
		return all
	}
	if !n.Step.IsElement {
		all = append(all, unwantedZero(n)...)
	}
	if !n.isInStatus() {
		all = slices.Concat(all, ofKnownType(n), ofLimitedType(n))
	}
	return all
}

// omittedZero is for an explicit zero that Go cannot tell from nothing, and leaves out.
func omittedZero(n *node) []suspect {
	field := n.Field
	if !field.HasOption("omitempty") && !field.HasOption("omitzero") {
		return nil
	}
	s := suspect{cause: zeroOmitted, field: field, harms: changed}
	s.hint = fmt.Sprintf("make it a pointer: %s *%s", field.GoName(), types.ExprString(field.RawField.Type))
	hasDefault := n.schema.Default != nil
	switch shape := n.Type.Underlying().(type) {
	case *types.Basic:
		// An empty string nearly always means "not set".
		if shape.Info()&types.IsString != 0 && !slices.Contains(crdschema.Enum(n.schema), "") {
			return nil
		}
		s.values = []any{zeroOf(n.schema)}
		if !hasDefault && slices.Contains(n.parent.schema.Required, n.Step.Property) {
			s.harms = refused
			return []suspect{s}
		}
	case *types.Slice, *types.Map:
		s.values = []any{zeroOf(n.schema)}
		s.hint = "write omitzero in place of omitempty, which leaves out only nil"
	case *types.Struct:
		if field.HasOption("omitzero") {
			s.values = []any{zeroOf(n.schema)}
		}
	case *types.Pointer:
		if n.schema.Nullable {
			s.values = []any{nil}
			s.hint = "remove omitempty, so that null is sent"
		}
	}
	if !hasDefault || len(s.values) == 0 {
		return nil
	}
	return []suspect{s}
}

func zeroOf(written *crdschema.Schema) any {
	switch written.Type {
	case "boolean":
		return false
	case "string":
		return ""
	case "array":
		return []any{}
	case "object":
		return map[string]any{}
	}
	return int64(0)
}

// unwantedZero is for an optional field that Go sends even if it was not stored.
func unwantedZero(n *node) []suspect {
	field := n.Field
	isOptional := n.schema.Default == nil && !slices.Contains(n.parent.schema.Required, n.Step.Property)
	if !isOptional || field.HasOption("omitzero") || n.IsObjectMeta() {
		return nil
	}
	s := suspect{cause: alwaysSent, field: field, values: []any{absent}, harms: refused | defaultBeaten}
	switch n.Type.Underlying().(type) {
	case *types.Struct:
		s.hint = "add omitzero to its tag, since omitempty never leaves out a struct; or make it a pointer, or mark it +required"
		if slices.Equal(n.path, manifest.Keys("spec")) {
			s.cause = optionalSpec
			s.hint = "mark it +required, since an object without it is of no use; or add omitzero to its tag"
		}
	case *types.Basic:
		if field.HasOption("omitempty") {
			return nil
		}
		s.hint = "add omitempty to its tag"
	default:
		return nil
	}
	return []suspect{s}
}

func ofKnownType(n *node) (all []suspect) {
	known := knownAs(n.Type)
	if known == nil {
		return nil
	}
	if len(known.unreadable) > 0 {
		hint := known.unreadableHint
		if n.Step.IsElement {
			hint = strings.ReplaceAll(hint, ":validation:", ":validation:items:")
		}
		all = append(all, suspect{cause: unreadable, field: n.Field, values: known.unreadable, harms: undecodable, hint: hint})
	}
	// A quantity's own pattern takes all that Go makes of one.
	isLimited := n.schema.Pattern != "" && !n.schema.XIntOrString || len(n.schema.Enum) > 0 || n.schema.MaxLength != nil
	if len(known.rewritten) > 0 && (isLimited || len(n.schema.XValidations) > 0 || n.isUnderTransitionRule()) {
		const hint = "let the schema take Go's spelling too, and let rules compare values, as in duration(self) == duration(oldSelf)"
		all = append(all, suspect{cause: rewritten, field: n.Field, values: known.rewritten, harms: refused, hint: hint})
	}
	return all
}

// ranges has the integer types that do not hold every number of their schema's format.
var ranges = map[types.BasicKind][2]int64{
	types.Int8:   {math.MinInt8, math.MaxInt8},
	types.Int16:  {math.MinInt16, math.MaxInt16},
	types.Int32:  {math.MinInt32, math.MaxInt32},
	types.Uint8:  {0, math.MaxUint8},
	types.Uint16: {0, math.MaxUint16},
	types.Uint32: {0, math.MaxUint32},
	types.Uint64: {0, math.MaxInt64},
	types.Uint:   {0, math.MaxInt64},
}

// ofLimitedType is for a number or a list that is larger than its Go type can hold.
func ofLimitedType(n *node) []suspect {
	prefix := "+kubebuilder:validation:"
	if n.Step.IsElement {
		prefix += "items:"
	}
	s := suspect{cause: outOfRange, field: n.Field, harms: undecodable}
	switch shape := gotypes.Pointee(n.Type).Underlying().(type) {
	case *types.Basic:
		limits, isLimited := ranges[shape.Kind()]
		// Older servers do not check that format, but it is every API's usual number.
		if !isLimited || shape.Kind() == types.Int32 && n.schema.Format == "int32" {
			return nil
		}
		s.values = []any{limits[0] - 1}
		s.hint = fmt.Sprintf("add %sMinimum=%d", prefix, limits[0])
		if limits[1] < math.MaxInt64 && (shape.Kind() != types.Uint32 || n.schema.Format != "int32") {
			s.values = append(s.values, limits[1]+1)
			s.hint += fmt.Sprintf(" and %sMaximum=%d", prefix, limits[1])
		}
	case *types.Array:
		if shape.Len() > maxArrayLength || n.schema.Type != "array" {
			return nil
		}
		sampler := sample.New()
		sampler.Reset(0)
		s.values = []any{sampler.List(n.schema, int(shape.Len())+1)}
		s.harms = changed
		s.hint = fmt.Sprintf("use a slice, or add %sMinItems=%d and %[1]sMaxItems=%[2]d", prefix, shape.Len())
	default:
		return nil
	}
	return []suspect{s}
}
