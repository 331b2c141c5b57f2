package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
)

// An object with unknown values is judged with stand-ins. Only what would hold for other values too is reported.

func (p *pass) dropUnknown() {
	count := len(p.findings)
	p.findings = slices.DeleteFunc(p.findings, p.turnsOnUnknown)
	if len(p.findings) < count || p.object.IsMarked(manifest.Unknown, nil) {
		p.refused = p.refused && finding.HasError(p.findings)
	}
}

func (p *pass) turnsOnUnknown(found finding.Finding) bool {
	if isAtUnknown := IsAtUnknown(p.object, found); isAtUnknown || isAboutKey(found) {
		return isAtUnknown
	}
	path := manifest.ParsePath(found.Path)
	if isCertain := p.options.Sender.IsCertain; isCertain != nil && !isCertain(path) {
		return true
	}
	if old := p.options.Previous; old != nil && found.About == finding.AboutStored && old.IsMarked(manifest.Unknown, path) {
		return true
	}
	// The server merges stringData into data.
	return path.InSecretData(p.value) && p.object.IsMarked(manifest.Unknown, manifest.Keys("stringData"))
}

// IsAtUnknown reports whether a finding is at, above or beneath an unknown value of its object, and turns on that.
func IsAtUnknown(object *manifest.Object, found finding.Finding) bool {
	if len(object.Marks) == 0 {
		return false
	}
	if isAboutKey(found) {
		return object.IsKeyMarked(manifest.Unknown, manifest.ParsePath(found.Path))
	}
	return object.IsMarked(manifest.Unknown, manifest.ParsePath(found.Path))
}

func isAboutKey(found finding.Finding) bool {
	return found.About == finding.AboutKey || found.About == finding.AboutKeyName
}

// independentOfUnknown leaves out the errors that one field has for the unknown value of another.
func (p *pass) independentOfUnknown(answer exchange, errs []serverError) []serverError {
	unknown := p.object.MarkedPaths(manifest.Unknown)
	if len(unknown) == 0 || len(errs) == 0 {
		return errs
	}
	if !p.builtIn {
		// A CEL rule stands above all that it reads, unless its fieldPath points further in.
		return slices.DeleteFunc(errs, func(err serverError) bool {
			isOfSchema := strings.Contains(err.Detail, " in body ") || err.Detail == "" || isAboutOwnValue(err)
			return !isOfSchema && !err.path.Within(manifest.Keys("metadata")) && p.object.IsMarked(manifest.Unknown, err.path.Parent())
		})
	}
	for _, variant := range p.variants(answer, unknown, errs) {
		request := answer.request
		request.Object = variant
		others := p.locateErrors(ask(answer.kind, request))
		errs = slices.DeleteFunc(errs, func(err serverError) bool {
			return !isAboutOwnValue(err) && !slices.ContainsFunc(others, err.isSame)
		})
	}
	// A name that is not found may be one of the unknown ones.
	hasUnknownName := slices.ContainsFunc(unknown, func(path manifest.Path) bool {
		return strings.HasPrefix(path.String(), ".spec") && path.LastKey() == "name"
	})
	return slices.DeleteFunc(errs, func(err serverError) bool {
		// A value that nobody wrote is a default, which may be a copy of its unknown neighbour.
		isNeighbour := func(path manifest.Path) bool { return slices.Equal(path.Parent(), err.path.Parent()) }
		isDefault := err.Type == field.ErrorTypeInvalid && !p.has(err.path)
		return hasUnknownName && err.Type == field.ErrorTypeNotFound || isDefault && slices.ContainsFunc(unknown, isNeighbour)
	})
}

func isAboutOwnValue(err serverError) bool {
	own := []field.ErrorType{field.ErrorTypeNotSupported, field.ErrorTypeTooLong, field.ErrorTypeTooMany, field.ErrorTypeTypeInvalid}
	return slices.Contains(own, err.Type)
}

var quotedChoice = regexp.MustCompile(`"([^"]*)"`)

// variants returns the object without its unknown labels and selectors, and with each choice for an unknown enum.
func (p *pass) variants(answer exchange, unknown []manifest.Path, errs []serverError) (variants []map[string]any) {
	without := runtime.DeepCopyJSON(answer.request.Object)
	for _, path := range unknown {
		if parent := path.Parent().LastKey(); parent == "matchLabels" || parent == "selector" {
			path.Delete(without)
			variants = []map[string]any{without}
		}
	}
	for _, err := range errs {
		if err.Type != field.ErrorTypeNotSupported || !p.object.IsMarked(manifest.Unknown, err.path) {
			continue
		}
		for _, choice := range quotedChoice.FindAllStringSubmatch(err.Detail, -1) {
			variant := runtime.DeepCopyJSON(answer.request.Object)
			err.path.Set(variant, choice[1])
			variants = append(variants, variant)
		}
	}
	return variants
}

// Unchecked returns the finding for an object that was not judged, or else those for its unknown values, if they are asked for.
func Unchecked(object *manifest.Object, isJudged bool, options Options) (findings []finding.Finding) {
	if !options.ReportsUnchecked {
		return nil
	}
	if !isJudged {
		message := fmt.Sprintf("this %s is not checked, because no schema of %s is known", object.Kind(), object.GVK().GroupVersion())
		found := object.Finding(UncheckedObject, manifest.Keys("kind"), message, "give its CRD with --with")
		found.Group = object.GVK().GroupKind().String()
		return []finding.Finding{found}
	}
	for _, path := range object.MarkedPaths(manifest.Unknown) {
		const message = "this value is not checked, because it is encrypted or comes from outside the tree"
		found := object.Finding(UncheckedObject, path, message, "give a Secret or ConfigMap with a sample of it, with --with")
		found.Group = "value"
		findings = append(findings, found)
	}
	return findings
}
