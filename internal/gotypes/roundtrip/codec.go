package roundtrip

import (
	"encoding/json"
	"go/types"
	"net"
	"net/netip"
	"reflect"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/cozystack/crdgate/internal/gotypes"
)

// knownType is a type with its own marshalling, which crdgate links and so can run.
type knownType struct {
	real reflect.Type
	// plain comes back as it is, and unreadable values do not decode. rewritten ones come back in another spelling.
	plain                 any
	unreadable, rewritten []any
	// unreadableHint keeps the unreadable values out.
	unreadableHint string
}

const metaPackage = "k8s.io/apimachinery/pkg/apis/meta/v1"

var knownTypes = map[string]*knownType{
	metaPackage + ".Duration": {
		real:       reflect.TypeFor[metav1.Duration](),
		plain:      "1s",
		unreadable: []any{"30d", "1d", "1w", "1y", "30", "1h30"},
		rewritten:  []any{"4h", "5m", "90s", "1500ms"},
		unreadableHint: "add +kubebuilder:validation:Type=string and " +
			"+kubebuilder:validation:Pattern=`^([0-9]+(\\.[0-9]+)?(ns|us|µs|ms|s|m|h))+$`",
	},
	"k8s.io/apimachinery/pkg/api/resource.Quantity": {
		real: reflect.TypeFor[resource.Quantity](), plain: "1", rewritten: []any{"1024Mi", "0.5", int64(1)},
	},
	metaPackage + ".Time":      {real: reflect.TypeFor[metav1.Time](), plain: "2006-01-02T15:04:05Z"},
	metaPackage + ".MicroTime": {real: reflect.TypeFor[metav1.MicroTime](), plain: "2006-01-02T15:04:05.000000Z"},

	"k8s.io/apimachinery/pkg/util/intstr.IntOrString": {real: reflect.TypeFor[intstr.IntOrString](), plain: int64(1)},
	"k8s.io/apimachinery/pkg/runtime.RawExtension":    {real: reflect.TypeFor[runtime.RawExtension](), plain: map[string]any{}},
	"net.IP": {
		real: reflect.TypeFor[net.IP](), plain: "192.0.2.1", unreadable: []any{"example.com"}, unreadableHint: addressHint,
	},
	"net/netip.Addr": {
		real: reflect.TypeFor[netip.Addr](), plain: "192.0.2.1", unreadable: []any{"example.com"}, unreadableHint: addressHint,
	},
	"net/netip.Prefix": {
		real: reflect.TypeFor[netip.Prefix](), plain: "192.0.2.0/24", unreadable: []any{"192.0.2.1"},
		unreadableHint: "add +kubebuilder:validation:Format=cidr",
	},
}

const addressHint = `add +kubebuilder:validation:XValidation:rule="isIP(self)", or +kubebuilder:validation:Format=ipv4`

// marshaller returns the method by which a type reads or writes itself, or nil.
func marshaller(goType types.Type) *types.Func {
	for _, name := range []string{"UnmarshalJSON", "MarshalJSON", "UnmarshalText", "MarshalText"} {
		if method := gotypes.Method(goType, name); method != nil {
			return method
		}
	}
	return nil
}

func receiverOf(method *types.Func) types.Type {
	return gotypes.Pointee(method.Signature().Recv().Type())
}

// knownAs returns the known type that a Go type is, or that it gets its marshalling from by embedding. It is nil for others.
func knownAs(goType types.Type) *knownType {
	if method := marshaller(gotypes.Pointee(goType)); method != nil {
		return knownTypes[gotypes.NameOf(receiverOf(method))]
	}
	return nil
}

// opaque stands for a type whose own code crdgate does not run. It gives back what it was given, or else null.
var opaque = reflect.TypeFor[json.RawMessage]()

var basicTypes = map[types.BasicKind]reflect.Type{
	types.Bool: reflect.TypeFor[bool](), types.String: reflect.TypeFor[string](),
	types.Int: reflect.TypeFor[int64](), types.Int8: reflect.TypeFor[int8](), types.Int16: reflect.TypeFor[int16](),
	types.Int32: reflect.TypeFor[int32](), types.Int64: reflect.TypeFor[int64](),
	types.Uint: reflect.TypeFor[uint64](), types.Uint8: reflect.TypeFor[uint8](), types.Uint16: reflect.TypeFor[uint16](),
	types.Uint32: reflect.TypeFor[uint32](), types.Uint64: reflect.TypeFor[uint64](),
	types.Float32: reflect.TypeFor[float32](), types.Float64: reflect.TypeFor[float64](),
}

// models holds, for each of the user's types, one that has the same fields and tags. So it is encoding/json itself that
// says what a tag means.
type models map[types.Type]reflect.Type

func (m models) of(goType types.Type) reflect.Type {
	goType = types.Unalias(goType)
	if m[goType] == nil {
		// A type that holds itself ends here.
		m[goType] = opaque
		m[goType] = m.build(goType)
	}
	return m[goType]
}

func (m models) build(goType types.Type) reflect.Type {
	if pointer, isPointer := goType.(*types.Pointer); isPointer {
		return reflect.PointerTo(m.of(pointer.Elem()))
	}
	if known := knownAs(goType); known != nil {
		return known.real
	}
	if marshaller(goType) != nil {
		return opaque
	}
	return m.ofShape(goType.Underlying())
}

func (m models) ofShape(shape types.Type) reflect.Type {
	switch shape := shape.(type) {
	case *types.Basic:
		if basic, isKnown := basicTypes[shape.Kind()]; isKnown {
			return basic
		}
	case *types.Slice:
		return reflect.SliceOf(m.of(shape.Elem()))
	case *types.Array:
		if shape.Len() >= 0 && shape.Len() <= maxArrayLength {
			return reflect.ArrayOf(int(shape.Len()), m.of(shape.Elem()))
		}
	case *types.Map:
		return reflect.MapOf(reflect.TypeFor[string](), m.of(shape.Elem()))
	case *types.Struct:
		return m.ofStruct(shape)
	}
	return opaque
}

const maxArrayLength = 256

func (m models) ofStruct(structure *types.Struct) reflect.Type {
	var fields []reflect.StructField
	for i := range structure.NumFields() {
		written := structure.Field(i)
		model := reflect.StructField{Name: written.Name(), Type: m.of(written.Type()), Tag: reflect.StructTag(structure.Tag(i))}
		inner, isStruct := gotypes.Pointee(written.Type()).Underlying().(*types.Struct)
		name, _, _ := strings.Cut(model.Tag.Get("json"), ",")
		switch {
		case written.Embedded() && isStruct && name == "":
			// The outer struct has no marshaller, so that of the inner one is not called.
			model.Name = "Embedded" + strconv.Itoa(i)
			model.Anonymous = true
			model.Type = m.of(inner)
			if _, isPointer := types.Unalias(written.Type()).(*types.Pointer); isPointer {
				model.Type = reflect.PointerTo(model.Type)
			}
		case written.Embedded() && isStruct:
			model.Name = "Embedded" + strconv.Itoa(i)
		case !written.Exported():
			continue
		}
		fields = append(fields, model)
	}
	return reflect.StructOf(fields)
}

// throughGo decodes an object as client-go does, and encodes it again.
func throughGo(object map[string]any, model reflect.Type) (sent map[string]any, err error) {
	text, err := json.Marshal(object)
	if err != nil {
		return nil, err
	}
	decoded := reflect.New(model).Interface()
	if err := utiljson.Unmarshal(text, decoded); err != nil {
		return nil, err
	}
	if text, err = json.Marshal(decoded); err != nil {
		return nil, err
	}
	err = utiljson.Unmarshal(text, &sent)
	return sent, err
}
