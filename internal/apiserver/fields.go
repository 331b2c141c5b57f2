package apiserver

import (
	"errors"
	"regexp"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// The server names the other manager only in the text of a conflict's cause.
var conflictingManager = regexp.MustCompile(`^conflict with "([^"]*)"`)

// FailedMerge turns an error of the field manager into the server's answer.
func FailedMerge(err error) Outcome {
	var outcome Outcome
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && status.ErrStatus.Details != nil {
		for _, cause := range status.ErrStatus.Details.Causes {
			match := conflictingManager.FindStringSubmatch(cause.Message)
			if match != nil && cause.Type == metav1.CauseTypeFieldManagerConflict {
				outcome.Conflicts = append(outcome.Conflicts, Conflict{Field: cause.Field, Manager: match[1]})
			}
		}
	}
	if outcome.Conflicts == nil {
		outcome.Errors = field.ErrorList{field.Invalid(nil, field.OmitValueType{}, err.Error())}
	}
	return outcome
}
