package gotypes

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"strings"

	"golang.org/x/tools/go/packages"
)

// program holds the listed packages, and those of them that have been parsed.
type program struct {
	files  *token.FileSet
	roots  []*packages.Package
	parsed map[*packages.Package]*parsedPackage
	// gaps say which source was needed and could not be read.
	gaps []string
}

type parsedPackage struct {
	group, version string
	types          map[string]*namedType
}

// scope is what gives the names in a type expression their meaning.
type scope struct {
	pkg  *packages.Package
	file *ast.File
}

type namedType struct {
	scope   scope
	spec    *ast.TypeSpec
	markers []marker
}

func newProgram() *program {
	return &program{files: token.NewFileSet(), parsed: map[*packages.Package]*parsedPackage{}}
}

// load lists a folder from within, since APIs often have a module of their own.
func (p *program) load(pattern string) error {
	config := &packages.Config{Mode: packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps}
	folder, isRecursive := strings.CutSuffix(pattern, "...")
	if info, err := os.Stat(folder); err == nil && info.IsDir() {
		config.Dir = folder
		pattern = "."
		if isRecursive {
			pattern = "./..."
		}
	}
	roots, err := packages.Load(config, pattern)
	if err != nil {
		return err
	}
	if len(roots) == 0 {
		return errors.New("it matches no package")
	}
	for _, root := range roots {
		if len(root.GoFiles) == 0 && len(root.Errors) > 0 {
			return errors.New(root.Errors[0].Msg)
		}
	}
	p.roots = append(p.roots, roots...)
	return nil
}

func (p *program) parse(pkg *packages.Package) *parsedPackage {
	if parsed := p.parsed[pkg]; parsed != nil {
		return parsed
	}
	parsed := &parsedPackage{version: pkg.Name, types: map[string]*namedType{}}
	p.parsed[pkg] = parsed
	for _, name := range pkg.GoFiles {
		file, err := parser.ParseFile(p.files, name, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			p.gaps = append(p.gaps, fmt.Sprintf("findings are not traced into a Go file that cannot be read: %v", err))
			continue
		}
		parsed.readGroupVersion(file)
		p.readTypes(parsed, scope{pkg: pkg, file: file})
	}
	return parsed
}

func (p *parsedPackage) readGroupVersion(file *ast.File) {
	for _, m := range markersIn(file.Comments) {
		switch m.name {
		case "groupname":
			p.group = strings.Trim(m.value, `"`)
		case "versionname":
			p.version = strings.Trim(m.value, `"`)
		}
	}
}

func (p *program) readTypes(parsed *parsedPackage, in scope) {
	previousEnd := in.file.Name.End()
	for _, declaration := range in.file.Decls {
		if group, isGeneral := declaration.(*ast.GenDecl); isGeneral && group.Tok == token.TYPE {
			for _, spec := range group.Specs {
				if spec, isType := spec.(*ast.TypeSpec); isType {
					markers := p.markersBetween(in.file, previousEnd, spec.Pos())
					parsed.types[spec.Name.Name] = &namedType{scope: in, spec: spec, markers: markers}
				}
				previousEnd = spec.End()
			}
		}
		previousEnd = declaration.End()
	}
}

// lookUp returns the declaration that a type's name refers to, or nil for a predeclared or unreadable one.
func (p *program) lookUp(in scope, name ast.Expr) *namedType {
	switch name := name.(type) {
	case *ast.Ident:
		if local := p.parse(in.pkg).types[name.Name]; local != nil {
			return local
		}
		return p.lookUpImported(in, ".", name.Name)
	case *ast.SelectorExpr:
		if qualifier, isName := name.X.(*ast.Ident); isName {
			return p.lookUpImported(in, qualifier.Name, name.Sel.Name)
		}
	}
	return nil
}

func (p *program) lookUpImported(in scope, qualifier, name string) *namedType {
	var unreadable []string
	for _, spec := range in.file.Imports {
		path := strings.Trim(spec.Path.Value, "\"`")
		imported := in.pkg.Imports[path]
		switch {
		case spec.Name != nil && spec.Name.Name != qualifier:
		case imported == nil || len(imported.GoFiles) == 0:
			unreadable = append(unreadable, path)
		case spec.Name != nil || imported.Name == qualifier:
			if found := p.parse(imported).types[name]; found != nil {
				return found
			}
		}
	}
	if len(unreadable) > 0 && qualifier != "." {
		const gap = "findings are not traced into %s, which the go command cannot load; run go mod download"
		p.gaps = append(p.gaps, fmt.Sprintf(gap, strings.Join(unreadable, ", ")))
	}
	return nil
}
