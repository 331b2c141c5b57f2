package gotypes

import (
	"fmt"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
	"sigs.k8s.io/controller-tools/pkg/loader"
)

// maxErrors keeps a missing dependency, for which every field fails, to a few lines.
const maxErrors = 5

// Errors returns what has made controller-gen fail so far. Like that, it passes over errors of the type checker.
func (r *Reading) Errors() error {
	var lines []string
	for _, pkg := range r.all {
		for _, err := range pkg.Errors {
			isRead := pkg.Syntax != nil || len(pkg.GoFiles) == 0 || err.Kind == packages.ParseError
			if err.Kind != packages.TypeError && isRead {
				lines = append(lines, describeError(err))
			}
		}
	}
	if len(lines) == 0 {
		return nil
	}
	lines = append(r.Culprits(), slices.Compact(lines)...)
	return fmt.Errorf("controller-gen fails on the Go types: %s", strings.Join(lines[:min(len(lines), maxErrors)], "; "))
}

func describeError(err packages.Error) string {
	message := strings.Join(strings.Fields(err.Msg), " ")
	if !filepath.IsAbs(err.Pos) {
		return message
	}
	return relative(err.Pos) + ": " + message
}

// Culprits names the fields behind the errors that controller-gen gives no position for.
func (r *Reading) Culprits() (lines []string) {
	hasNoPosition := func(err packages.Error) bool { return err.Kind == packages.UnknownError && !filepath.IsAbs(err.Pos) }
	if !slices.ContainsFunc(r.all, func(pkg *loader.Package) bool { return slices.ContainsFunc(pkg.Errors, hasNoPosition) }) {
		return nil
	}
	fails := map[*Field]bool{}
	for _, name := range r.Kinds() {
		for _, declaration := range r.Kind(name).Types {
			for _, field := range declaration.Fields {
				if _, isTried := fails[field]; !isTried && declaration.IsOwn {
					fails[field] = r.SchemaWith(declaration, field.FieldInfo) == nil
				}
			}
		}
	}
	for field, isFailing := range fails {
		// A field fails too if one beneath it does.
		beneath := r.ValueOf(field.Type).Innermost().Fields()
		if isFailing && !slices.ContainsFunc(beneath, func(inner *Field) bool { return fails[inner] }) {
			lines = append(lines, r.describeCulprit(field))
		}
	}
	slices.Sort(lines)
	return lines
}

func (r *Reading) describeCulprit(field *Field) string {
	written := types.ExprString(field.RawField.Type)
	line := fmt.Sprintf("%s: no schema can be made for %s, of type %s", r.Where(field.RawField.Pos()), field, written)
	if strings.HasSuffix(written, ".RawMessage") {
		line += "; for any JSON, use apiextensionsv1.JSON, or mark it +kubebuilder:validation:Schemaless and " +
			"+kubebuilder:pruning:PreserveUnknownFields"
	}
	return line
}
