package gotypes

import (
	"fmt"
	"go/types"
	"maps"
	"slices"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-tools/pkg/crd"
	crdmarkers "sigs.k8s.io/controller-tools/pkg/crd/markers"
	"sigs.k8s.io/controller-tools/pkg/genall"
	ctmarkers "sigs.k8s.io/controller-tools/pkg/markers"

	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/parallel"
)

// maxSchemaNodes is several times what fits into a CRD. Types that nest each other twice over pass any such limit quickly.
const maxSchemaNodes = 500_000

// Reading is what one release of controller-gen makes of a program.
type Reading struct {
	*Program
	Release Release
	// Registry has the markers that the release knows.
	Registry *ctmarkers.Registry

	parser       *crd.Parser
	declarations map[*types.TypeName]*Declaration
	kinds        map[schema.GroupKind]*Kind
	trials       int
}

// Kind is a kind in all its Go versions.
type Kind struct {
	schema.GroupKind
	Versions map[string]*Declaration
	// Types are those that it is made of, itself included.
	Types []*Declaration

	reading *Reading
	crd     func() (*apiextensionsv1.CustomResourceDefinition, error)
}

// As returns the reading of a release from Oldest to Newest.
func (p *Program) As(release Release) *Reading {
	if known := p.readings[release]; known != nil {
		return known
	}
	collector := p.newest
	if collector == nil || release != Newest {
		collector = &ctmarkers.Collector{Registry: release.registry()}
	}
	r := &Reading{
		Program:      p,
		Release:      release,
		Registry:     collector.Registry,
		parser:       &crd.Parser{Collector: collector, Checker: p.checker, AllowDangerousTypes: true},
		declarations: map[*types.TypeName]*Declaration{},
		kinds:        map[schema.GroupKind]*Kind{},
	}
	crd.AddKnownTypes(r.parser)
	for _, root := range p.Roots {
		r.parser.NeedPackage(root)
	}
	p.readings[release] = r
	return r
}

// Run returns what a generator of the release would start with. Its collector is a new one.
func (r *Reading) Run() *genall.GenerationContext {
	collector := &ctmarkers.Collector{Registry: r.Release.registry()}
	return &genall.GenerationContext{Roots: r.Roots, Checker: r.checker, Collector: collector}
}

// Kinds lists those that controller-gen would write a CRD for.
func (r *Reading) Kinds() []schema.GroupKind {
	meta := crd.FindMetav1(r.Roots)
	if meta == nil {
		return nil
	}
	ofRoots := &crd.Parser{Types: map[crd.TypeIdent]*ctmarkers.TypeInfo{}, GroupVersions: r.parser.GroupVersions}
	for name, info := range r.parser.Types {
		if slices.Contains(r.Roots, name.Package) && r.parser.GroupVersions[name.Package].Group != "" {
			ofRoots.Types[name] = info
		}
	}
	return crd.FindKubeKinds(ofRoots, meta)
}

// VersionsOf returns the versions that the roots have of a group.
func (r *Reading) VersionsOf(group string) (versions []string) {
	for _, root := range r.Roots {
		if version := r.parser.GroupVersions[root]; version.Group == group && group != "" {
			versions = append(versions, version.Version)
		}
	}
	return versions
}

// Kind returns nil if no root of the group has a type of that name.
func (r *Reading) Kind(name schema.GroupKind) *Kind {
	if known, isKnown := r.kinds[name]; isKnown {
		return known
	}
	kind := &Kind{GroupKind: name, Versions: map[string]*Declaration{}, reading: r}
	for _, root := range r.Roots {
		version := r.parser.GroupVersions[root]
		if version.Group != name.Group || name.Group == "" || r.parser.LookupType(root, name.Kind) == nil {
			continue
		}
		object, _ := root.Types.Scope().Lookup(name.Kind).(*types.TypeName)
		if declaration := r.declarationOf(object); declaration != nil {
			kind.Versions[version.Version] = declaration
		}
	}
	if len(kind.Versions) == 0 {
		r.kinds[name] = nil
		return nil
	}
	nodes := 0
	sizes := map[*Declaration]int{}
	for _, version := range slices.Sorted(maps.Keys(kind.Versions)) {
		nodes += kind.gather(kind.Root(version), sizes)
	}
	kind.crd = sync.OnceValues(func() (*apiextensionsv1.CustomResourceDefinition, error) {
		if nodes > maxSchemaNodes {
			return nil, fmt.Errorf("the Go types of %s nest to more than the limit of %d fields", name, maxSchemaNodes)
		}
		return kind.generate()
	})
	r.kinds[name] = kind
	return kind
}

// gather adds the types at and beneath a value, and returns how many nodes its schema has.
func (k *Kind) gather(value *Value, sizes map[*Declaration]int) int {
	for i, declaration := range value.Declarations {
		if size, isKnown := sizes[declaration]; isKnown {
			k.addTypes(value.Declarations[:i], size, sizes)
			return size
		}
	}
	k.addTypes(value.Declarations, 1, sizes)
	size := 1
	if element := value.Element(); element != nil {
		size += k.gather(element, sizes)
	}
	for _, field := range value.Fields() {
		size += k.gather(value.child(field), sizes)
	}
	size = min(size, maxSchemaNodes+1)
	for _, declaration := range value.Declarations {
		sizes[declaration] = size
	}
	return size
}

func (k *Kind) addTypes(declarations []*Declaration, size int, sizes map[*Declaration]int) {
	for _, declaration := range declarations {
		sizes[declaration] = size
		k.Types = append(k.Types, declaration)
	}
}

// Root returns the value of a whole object in one of the kind's versions.
func (k *Kind) Root(version string) *Value {
	return k.reading.ValueOf(k.Versions[version].Object.Type())
}

// CRD returns what controller-gen would write, or why it would fail.
func (k *Kind) CRD() (*apiextensionsv1.CustomResourceDefinition, error) {
	return k.crd()
}

func (k *Kind) generate() (*apiextensionsv1.CustomResourceDefinition, error) {
	r := k.reading
	if err := parallel.Guard(k.String(), func() { r.parser.NeedCRDFor(k.GroupKind, nil) }); err != nil {
		return nil, err
	}
	if err := r.Errors(); err != nil {
		return nil, err
	}
	generated := r.parser.CustomResourceDefinitions[k.GroupKind]
	crd.FixTopLevelMetadata(generated)
	// controller-gen takes the versions in the order of a map. This is one of its outcomes, and always the same.
	for _, version := range slices.Sorted(maps.Keys(k.Versions)) {
		for _, marker := range k.Versions[version].Markers["kubebuilder:resource"] {
			if err := marker.(crdmarkers.Resource).ApplyToCRD(&generated.Spec, version); err != nil {
				return nil, err
			}
		}
	}
	return &generated, nil
}

// SchemaOf returns the schema that a type would have if it were written otherwise, or nil if controller-gen would fail.
func (r *Reading) SchemaOf(declaration *Declaration, written ctmarkers.TypeInfo) *crdschema.Schema {
	// The parser remembers each schema by its type's name.
	r.trials++
	name := crd.TypeIdent{Package: declaration.Package, Name: fmt.Sprint(declaration.Name, "#", r.trials)}
	r.parser.Types[name] = &written
	defer delete(r.parser.Types, name)
	defer delete(r.parser.FlattenedSchemata, name)
	known := declaration.Package.Errors
	defer func() { declaration.Package.Errors = known }()
	err := parallel.Guard(name.Name, func() { r.parser.NeedFlattenedSchemaFor(name) })
	if err != nil || len(declaration.Package.Errors) > len(known) {
		return nil
	}
	return new(r.parser.FlattenedSchemata[name])
}

// SchemaWith is SchemaOf for a struct that has only one field.
func (r *Reading) SchemaWith(owner *Declaration, field ctmarkers.FieldInfo) *crdschema.Schema {
	written := *owner.TypeInfo
	written.Markers = nil
	written.Fields = []ctmarkers.FieldInfo{field}
	return r.SchemaOf(owner, written)
}
