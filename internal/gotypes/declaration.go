package gotypes

import (
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/loader"
	ctmarkers "sigs.k8s.io/controller-tools/pkg/markers"
)

// Declaration is a named type.
type Declaration struct {
	*ctmarkers.TypeInfo
	Package *loader.Package
	Object  *types.TypeName
	// IsOwn is set if the user can edit it.
	IsOwn bool
	// Fields are those of a struct that controller-gen describes.
	Fields []*Field
}

// Field is a field of a struct, with its tag as controller-gen reads it.
type Field struct {
	ctmarkers.FieldInfo
	Owner *Declaration
	Type  types.Type
	// Property is its name in JSON, and TagOptions the rest of its tag as that is written.
	Property   string
	TagOptions []string
	IsInline   bool
}

func (d *Declaration) String() string {
	return d.Package.Name + "." + d.Name
}

// GoName returns the field's name, which for an embedded one is that of its type.
func (f *Field) GoName() string {
	if f.Name != "" {
		return f.Name
	}
	written := strings.TrimPrefix(types.ExprString(f.RawField.Type), "*")
	return written[strings.LastIndex(written, ".")+1:]
}

func (f *Field) String() string {
	return f.Owner.Name + "." + f.GoName()
}

// HasOption reports whether the field's tag has an option, such as omitempty.
func (f *Field) HasOption(option string) bool {
	return slices.Contains(f.TagOptions, option)
}

// declarationOf returns nil for a type whose source controller-gen does not read.
func (r *Reading) declarationOf(object *types.TypeName) *Declaration {
	if known, isKnown := r.declarations[object]; isKnown || object == nil {
		return known
	}
	r.declarations[object] = nil
	pkg := r.packageOf(object.Pkg())
	if pkg == nil || object.Pkg() == nil {
		return nil
	}
	r.parser.NeedPackage(pkg)
	info := r.parser.LookupType(pkg, object.Name())
	if info == nil {
		return nil
	}
	declaration := &Declaration{TypeInfo: info, Package: pkg, Object: object, IsOwn: IsOwn(pkg)}
	// Whether controller-gen was told to pass over these is not known, and without that it fails on them.
	info.Fields = slices.DeleteFunc(info.Fields, func(field ctmarkers.FieldInfo) bool {
		_, isTagged := field.Tag.Lookup("json")
		return !isTagged && field.Name != "" && !token.IsExported(field.Name)
	})
	for i := range info.Fields {
		if field := r.fieldOf(declaration, &info.Fields[i]); field != nil {
			declaration.Fields = append(declaration.Fields, field)
		}
	}
	r.declarations[object] = declaration
	return declaration
}

// fieldOf also gives the parser the tag as the release would read it. It returns nil for a field that is not in JSON.
func (r *Reading) fieldOf(owner *Declaration, info *ctmarkers.FieldInfo) *Field {
	tag, isTagged := info.Tag.Lookup("json")
	if !isTagged || tag == "-" {
		return nil
	}
	if r.Release < omitZeroSince {
		info.Tag = reflect.StructTag("json:" + strconv.Quote(strings.ReplaceAll(tag, ",omitzero", "")))
	}
	parts := strings.Split(tag, ",")
	return &Field{
		FieldInfo:  *info,
		Owner:      owner,
		Type:       owner.Package.TypesInfo.TypeOf(info.RawField.Type),
		Property:   parts[0],
		TagOptions: parts[1:],
		IsInline:   parts[0] == "" || slices.Contains(parts[1:], "inline"),
	}
}

// isLeaf reports whether controller-gen gives the type a schema without looking inside it.
func (d *Declaration) isLeaf(release Release) bool {
	goType := d.Object.Type()
	switch _, isKnown := crd.KnownPackages[loader.NonVendorPath(d.Package.PkgPath)]; {
	case Method(goType, "MarshalJSON") != nil:
		return isKnown || d.Markers.Get("kubebuilder:validation:Type") != nil
	case isKnown:
		return d.Name == "ObjectMeta"
	}
	return release >= TextMarshalersSince && Method(goType, "MarshalText") != nil
}

// Method returns a method of a type or of a pointer to it, or nil. It may come from an embedded field.
func Method(goType types.Type, name string) *types.Func {
	found, _, _ := types.LookupFieldOrMethod(goType, true, nil, name)
	method, _ := found.(*types.Func)
	return method
}

// NameOf returns the import path and the name of a named type, or "".
func NameOf(goType types.Type) string {
	named, isNamed := types.Unalias(goType).(*types.Named)
	if !isNamed || named.Obj().Pkg() == nil {
		return ""
	}
	return loader.NonVendorPath(named.Obj().Pkg().Path()) + "." + named.Obj().Name()
}

// Pointee returns a type without its pointers.
func Pointee(goType types.Type) types.Type {
	for {
		pointer, isPointer := types.Unalias(goType).(*types.Pointer)
		if !isPointer {
			return goType
		}
		goType = pointer.Elem()
	}
}
