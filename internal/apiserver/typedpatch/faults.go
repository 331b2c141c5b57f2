package typedpatch

import (
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/structured-merge-diff/v4/schema"

	"github.com/cozystack/crdgate/internal/manifest"
)

// FaultKind is what is wrong with a value in a patch.
type FaultKind int

// The kinds of fault.
const (
	// Undeclared: the server refuses the key.
	Undeclared FaultKind = iota
	// Dropped: the typed patch does not look here, and decoding loses the key.
	Dropped
	// WrongType: the value is not of the Expected shape.
	WrongType
	// BadListItem: an item of a keyed list repeats another, or has no key.
	BadListItem
	// Refused: the typed patch failed for a reason that only Detail gives.
	Refused
)

// Shape is a type of value, worded to follow "must be".
type Shape string

// The shapes that a patch tells apart.
const (
	String  Shape = "a string"
	Number  Shape = "a number"
	Boolean Shape = "true or false"
	Scalar  Shape = "a number or a string"
	List    Shape = "a list"
	Map     Shape = "a map"
)

// Fault is one reason why a patch is refused or not stored whole.
type Fault struct {
	Kind  FaultKind
	Path  manifest.Path
	Value any
	// Owner is the Go type that lacks the key, if it has a name, and Declared are the keys it has.
	Owner    string
	Declared map[string]Shape
	Expected Shape
	Detail   string
}

// Check builds the typed patch and returns every fault, where the library stops at a map's first.
func (t Type) Check(object map[string]any) []Fault {
	_, err := t.parseable.FromUnstructured(object)
	w := walker{types: t.parseable.Schema}
	w.visit(object, t.parseable.TypeRef, false)
	if err != nil && len(w.faults) == 0 {
		reasons := strings.Split(err.Error(), "\n")
		slices.Sort(reasons)
		return []Fault{{Kind: Refused, Detail: strings.TrimSpace(reasons[0])}}
	}
	slices.SortFunc(w.faults, func(a, b Fault) int { return strings.Compare(a.Path.String(), b.Path.String()) })
	return w.faults
}

// The OpenAPI calls these types "anything", because they decode themselves.
var (
	schemaProps   = apiextensionsv1.JSONSchemaProps{}.OpenAPIModelName()
	schemaOrList  = apiextensionsv1.JSONSchemaPropsOrArray{}.OpenAPIModelName()
	schemaOrBool  = apiextensionsv1.JSONSchemaPropsOrBool{}.OpenAPIModelName()
	schemaOrNames = apiextensionsv1.JSONSchemaPropsOrStringArray{}.OpenAPIModelName()
	emptyStruct   = apiextensionsv1.CustomResourceSubresourceStatus{}.OpenAPIModelName()
)

type walker struct {
	types  *schema.Schema
	path   manifest.Path
	faults []Fault
}

func (w *walker) report(fault Fault) {
	fault.Path = slices.Clone(w.path)
	w.faults = append(w.faults, fault)
}

// visit checks one value. Where unseen is set, only JSON decoding looks at it.
func (w *walker) visit(value any, ref schema.TypeRef, unseen bool) {
	if value == nil {
		return
	}
	name := ""
	if ref.NamedType != nil {
		name = *ref.NamedType
	}
	entries, isMap := value.(map[string]any)
	items, isList := value.([]any)
	atom, _ := w.types.Resolve(ref)
	switch {
	case name == schemaOrList || name == schemaOrBool || name == schemaOrNames:
		_, isBool := value.(bool)
		if isMap {
			w.visit(value, schema.TypeRef{NamedType: &schemaProps}, true)
		} else if name == schemaOrBool && !isBool || name == schemaOrList && !isList {
			w.report(Fault{Kind: WrongType, Value: value, Expected: Map})
		}
	case isMap && name == emptyStruct:
		w.visitMap(entries, name, &schema.Map{}, true)
	case isMap && atom.Map != nil:
		w.visitMap(entries, name, atom.Map, unseen)
	case isList && atom.List != nil:
		w.visitList(items, atom.List, unseen)
	case isMap || isList || atom.Scalar == nil || *atom.Scalar != schema.Untyped && shapeOf(atom) != ShapeOf(value):
		w.report(Fault{Kind: WrongType, Value: value, Expected: shapeOf(atom)})
	}
}

func (w *walker) visitMap(entries map[string]any, name string, mapType *schema.Map, unseen bool) {
	var declared map[string]Shape
	for key, value := range entries {
		w.path = append(w.path, manifest.Step{Key: key})
		if field, found := mapType.FindField(key); found {
			w.visit(value, field.Type, unseen)
		} else if mapType.ElementType != (schema.TypeRef{}) {
			w.visit(value, mapType.ElementType, unseen)
		} else {
			if declared == nil {
				declared = w.declaredKeys(mapType)
			}
			fault := Fault{Kind: Undeclared, Value: value, Owner: name[strings.LastIndex(name, ".")+1:], Declared: declared}
			if unseen {
				fault.Kind = Dropped
			}
			w.report(fault)
		}
		w.path = w.path[:len(w.path)-1]
	}
}

func (w *walker) declaredKeys(mapType *schema.Map) map[string]Shape {
	declared := make(map[string]Shape, len(mapType.Fields))
	for _, field := range mapType.Fields {
		atom, _ := w.types.Resolve(field.Type)
		declared[field.Name] = shapeOf(atom)
	}
	return declared
}

func (w *walker) visitList(items []any, listType *schema.List, unseen bool) {
	seen := map[string]bool{}
	for i, item := range items {
		w.path = append(w.path, manifest.Step{Index: i, IsIndex: true})
		before := len(w.faults)
		w.visit(item, listType.ElementType, unseen)
		if listType.ElementRelationship == schema.Associative && !unseen && len(w.faults) == before {
			identity, problem := w.identify(item, listType)
			if problem == "" && seen[identity] {
				problem = "repeats an earlier item with " + identity
			}
			seen[identity] = true
			if problem != "" {
				w.report(Fault{Kind: BadListItem, Value: item, Detail: problem})
			}
		}
		w.path = w.path[:len(w.path)-1]
	}
}

// identify words what tells an item of a keyed list or a set from the others.
func (w *walker) identify(item any, listType *schema.List) (identity, problem string) {
	entries, isMap := item.(map[string]any)
	_, isList := item.([]any)
	switch {
	case item == nil:
		return "", "is null, in a list whose items need an identity"
	case len(listType.Keys) == 0 && (isMap || isList):
		return "", "is not a scalar, in a list that is a set"
	case len(listType.Keys) == 0:
		return fmt.Sprintf("the value %#v", item), ""
	}
	var parts []string
	element, _ := w.types.Resolve(listType.ElementType)
	for _, key := range listType.Keys {
		value, found := entries[key]
		if !found && element.Map != nil {
			field, _ := element.FindField(key)
			value, found = field.Default, field.Default != nil
		}
		if found {
			parts = append(parts, fmt.Sprintf("%s %#v", key, value))
		}
	}
	if len(parts) == 0 {
		return "", fmt.Sprintf("has no %q, by which the list is keyed", listType.Keys[0])
	}
	return strings.Join(parts, " and "), ""
}

var scalarShapes = map[schema.Scalar]Shape{
	schema.String: String, schema.Numeric: Number, schema.Boolean: Boolean, schema.Untyped: Scalar,
}

// shapeOf returns "" for a type that takes anything.
func shapeOf(atom schema.Atom) Shape {
	switch {
	case atom.Scalar != nil && atom.Map != nil:
		return ""
	case atom.Scalar != nil:
		return scalarShapes[*atom.Scalar]
	case atom.List != nil:
		return List
	}
	return Map
}

// ShapeOf returns the shape of a decoded value, or "" for null.
func ShapeOf(value any) Shape {
	switch value.(type) {
	case string:
		return String
	case int64, float64:
		return Number
	case bool:
		return Boolean
	case []any:
		return List
	case map[string]any:
		return Map
	}
	return ""
}
