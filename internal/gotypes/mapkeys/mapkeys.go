// Package mapkeys reads the keys of a map from Go source, without compiling it.
package mapkeys

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/suggest"
)

// Split takes FILE.go:NAME apart.
func Split(reference string) (file, name string, err error) {
	colon := strings.LastIndex(reference, ":")
	if colon < 0 || !strings.HasSuffix(reference[:colon], ".go") || !token.IsIdentifier(reference[colon+1:]) {
		return "", "", fmt.Errorf("%q is not FILE.go:NAME, with the name of a function or a variable", reference)
	}
	return reference[:colon], reference[colon+1:], nil
}

// Read returns the string keys of the map that a function builds, or that a variable is set to.
func Read(path, name string) ([]string, error) {
	r := &reader{path: path, files: token.NewFileSet()}
	file, err := r.parse(path)
	if err != nil {
		return nil, err
	}
	declared := declarations(file)
	if declared[name] == nil {
		return nil, fmt.Errorf("it declares no %s; %s", name, suggest.Choices(name, "names", slices.Collect(maps.Keys(declared))))
	}
	ast.Inspect(declared[name], r.visit)
	if r.err == nil && len(r.keys) == 0 {
		return nil, fmt.Errorf("%s holds no map with strings for keys", name)
	}
	return r.keys, r.err
}

type reader struct {
	path  string
	files *token.FileSet
	keys  []string
	err   error
	// inPackage holds the declarations of the whole package, once a key needs them.
	inPackage map[string]ast.Node
}

func (r *reader) parse(path string) (*ast.File, error) {
	if err := source.CheckRegular(path); err != nil {
		return nil, err
	}
	if source.LeadsOutside(path) {
		return nil, fmt.Errorf("%s is a symbolic link out of the repository", path)
	}
	return parser.ParseFile(r.files, path, nil, parser.SkipObjectResolution)
}

// declarations gives the body of each function, and the value of each variable and constant.
func declarations(file *ast.File) map[string]ast.Node {
	declared := map[string]ast.Node{}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			if node.Body != nil && (node.Recv == nil || declared[node.Name.Name] == nil) {
				declared[node.Name.Name] = node.Body
			}
		case *ast.ValueSpec:
			for i := range min(len(node.Names), len(node.Values)) {
				declared[node.Names[i].Name] = node.Values[i]
			}
		default:
			return true
		}
		return false
	})
	return declared
}

// visit does not look into the values of a map, which may hold maps of their own.
func (r *reader) visit(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.CompositeLit:
		keys := keysOf(node)
		for _, key := range keys {
			r.add(key)
		}
		return len(keys) == 0
	case *ast.AssignStmt:
		entry, isEntry := node.Lhs[0].(*ast.IndexExpr)
		if isEntry {
			r.add(entry.Index)
		}
		return !isEntry
	}
	return true
}

// keysOf returns none for a struct or a list.
func keysOf(literal *ast.CompositeLit) (keys []ast.Expr) {
	_, isMap := literal.Type.(*ast.MapType)
	for _, element := range literal.Elts {
		if entry, hasKey := element.(*ast.KeyValueExpr); hasKey {
			keys = append(keys, entry.Key)
			written, isLiteral := entry.Key.(*ast.BasicLit)
			isMap = isMap || isLiteral && written.Kind == token.STRING
		}
	}
	if !isMap {
		return nil
	}
	return keys
}

func (r *reader) add(key ast.Expr) {
	if text, isText := r.textOf(key, 0); isText {
		r.keys = append(r.keys, text)
	} else if r.err == nil {
		const format = "the key %s at line %d is neither a string nor a constant of that package; list the sources instead"
		r.err = fmt.Errorf(format, types.ExprString(key), r.files.Position(key.Pos()).Line)
	}
}

func (r *reader) textOf(node ast.Node, depth int) (string, bool) {
	// Constants may name each other in a circle.
	const maxDepth = 8
	switch node := node.(type) {
	case *ast.BasicLit:
		text, err := strconv.Unquote(node.Value)
		return text, err == nil && node.Kind == token.STRING
	case *ast.Ident:
		if depth < maxDepth {
			return r.textOf(r.declaration(node.Name), depth+1)
		}
	case *ast.CallExpr:
		if types.ExprString(node.Fun) == "string" && len(node.Args) == 1 {
			return r.textOf(node.Args[0], depth)
		}
	}
	return "", false
}

func (r *reader) declaration(name string) ast.Node {
	if r.inPackage != nil {
		return r.inPackage[name]
	}
	r.inPackage = map[string]ast.Node{}
	folder := filepath.Dir(r.path)
	// What cannot be read leaves a key unknown, which is then reported.
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".go" || strings.HasSuffix(entry.Name(), "_test.go") {
			continue
		}
		if file, err := r.parse(filepath.Join(folder, entry.Name())); err == nil {
			maps.Copy(r.inPackage, declarations(file))
		}
	}
	return r.inPackage[name]
}
