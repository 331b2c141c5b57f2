package rules

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/apiserver/decode"
)

// withHiddenErrors adds the errors of CEL rules, which the server looks for only once all defaults are valid.
func (p *pass) withHiddenErrors(
	crd *apiserver.CRD, errs field.ErrorList, validate func(*apiserver.CRD) field.ErrorList,
) field.ErrorList {
	var value map[string]any
	for _, err := range p.locateCRDErrors(crd, errs) {
		if schemaKeyword(err.path) != "default" {
			continue
		}
		if value == nil {
			value = runtime.DeepCopyJSON(p.value)
		}
		steps := keywordSteps(err.path)
		err.path[:steps[len(steps)-1]+1].Delete(value)
	}
	if value == nil {
		return errs
	}
	withoutDefaults, err := decode.CRD(value)
	if err != nil {
		return errs
	}
	apiserver.DefaultCRD(withoutDefaults)
	var hidden field.ErrorList
	for _, err := range p.locateCRDErrors(withoutDefaults, validate(withoutDefaults)) {
		if (isCompileError(err) || isCostError(err) || isTotalCostError(err)) && !slices.Contains(hidden, err.Error) {
			hidden = append(hidden, err.Error)
		}
	}
	// A default also fails for a rule that does not compile, which is then the one mistake.
	errs = slices.DeleteFunc(errs, func(err *field.Error) bool {
		return len(hidden) > 0 && strings.Contains(err.Detail, "rule compile error")
	})
	return append(errs, hidden...)
}
