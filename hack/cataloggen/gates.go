package main

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
)

// gateDefault is a feature gate's default from one release on. Before 1.32 most gates had one, with no release.
type gateDefault struct {
	since kube.Version
	dated bool
	on    bool
}

// gates are the feature gates that one release declares.
type gates map[string][]gateDefault

// readGates reads the pkg/features of some modules.
func readGates(modules ...string) (gates, error) {
	names := map[string]string{}
	byConstant := gates{}
	for _, module := range modules {
		files, err := parseFiles(filepath.Join(module, "pkg", "features", "*features.go"))
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			ast.Inspect(file, func(node ast.Node) bool {
				switch node := node.(type) {
				case *ast.ValueSpec:
					if len(node.Values) == 1 {
						names[node.Names[0].Name] = stringIn(node.Values[0])
					}
				case *ast.KeyValueExpr:
					if defaults := defaultsIn(node.Value); len(defaults) > 0 {
						byConstant[lastName(node.Key)] = defaults
					}
				}
				return true
			})
		}
	}
	declared := gates{}
	for constant, defaults := range byConstant {
		// A gate without a name here belongs to another program.
		if name := names[constant]; name != "" {
			declared[name] = defaults
		}
	}
	return declared, nil
}

func parseFiles(pattern string) ([]*ast.File, error) {
	paths, err := filepath.Glob(pattern)
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("no file matches %s", pattern)
	}
	files := make([]*ast.File, len(paths))
	for i, path := range paths {
		if files[i], err = parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// defaultsIn reads {Default: true, ...} or a list of {Version: version.MustParse("1.33"), Default: true, ...}.
func defaultsIn(value ast.Expr) (defaults []gateDefault) {
	literal, isLiteral := value.(*ast.CompositeLit)
	if !isLiteral {
		return nil
	}
	settings := map[string]ast.Expr{}
	for _, element := range literal.Elts {
		if pair, isPair := element.(*ast.KeyValueExpr); isPair {
			settings[lastName(pair.Key)] = pair.Value
		}
		defaults = append(defaults, defaultsIn(element)...)
	}
	if settings["Default"] == nil {
		return defaults
	}
	only := gateDefault{on: lastName(settings["Default"]) == "true"}
	// Such a default is for a server that gives up rolling back, which a default one does not.
	if settings["MinCompatibilityVersion"] != nil {
		only.since = kube.Version(version.MustParse(stringIn(settings["MinCompatibilityVersion"])).Minor()) + 1
	}
	if settings["Version"] != nil {
		only.dated = true
		only.since = max(only.since, kube.Version(version.MustParse(stringIn(settings["Version"])).Minor()))
	}
	return []gateDefault{only}
}

func lastName(expression ast.Expr) string {
	switch expression := expression.(type) {
	case *ast.Ident:
		return expression.Name
	case *ast.SelectorExpr:
		return expression.Sel.Name
	}
	return ""
}

// stringIn returns a string literal, or one that is the only argument of a call.
func stringIn(expression ast.Expr) string {
	if call, isCall := expression.(*ast.CallExpr); isCall && len(call.Args) == 1 {
		expression = call.Args[0]
	}
	literal, isLiteral := expression.(*ast.BasicLit)
	if !isLiteral {
		return ""
	}
	text, _ := strconv.Unquote(literal.Value)
	return text
}

// isOn returns a gate's default in one of the supported releases. Where that release does not declare the gate,
// a later one says what held before it, or else the gate is gone and its last default holds.
func isOn(gate string, at kube.Version, supported []*release) bool {
	var defaults []gateDefault
	for _, release := range supported {
		declared, found := release.gates[gate]
		if !found {
			continue
		}
		if release.version > at && defaults != nil {
			break
		}
		if release.version > at && !declared[0].dated {
			return false
		}
		defaults = declared
	}
	on := false
	for _, step := range defaults {
		if step.since <= at {
			on = step.on
		}
	}
	return on
}

// printGates lists the gates of the linked code whose default is another in some supported release.
func printGates(out *bytes.Buffer, releases []*release) error {
	supported := releases[kube.Oldest-earliest:]
	out.WriteString("import \"k8s.io/component-base/featuregate\"\n\nvar gateDefaults = map[featuregate.Feature][]Version{\n")
	for _, gate := range slices.Sorted(maps.Keys(supported[len(supported)-1].gates)) {
		var on []string
		for _, release := range supported {
			if isOn(gate, release.version, supported) {
				on = append(on, strconv.Itoa(int(release.version)))
			}
		}
		if len(on) > 0 && len(on) < len(supported) {
			fmt.Fprintf(out, "%q: {%s},\n", gate, strings.Join(on, ", "))
		}
	}
	out.WriteString("}\n")
	return nil
}
