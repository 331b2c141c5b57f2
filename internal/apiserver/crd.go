package apiserver

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/registry/customresourcedefinition"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/registry/rest"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/apiserver/thin"
	"github.com/cozystack/crdgate/internal/crdschema"
)

// CRD is a decoded CustomResourceDefinition.
type CRD = apiextensionsv1.CustomResourceDefinition

var crdStrategy = customresourcedefinition.NewStrategy(nil)

// DefaultCRD fills in what the server does before it validates.
func DefaultCRD(crd *CRD) {
	apiextensionsv1.SetObjectDefaults_CustomResourceDefinition(crd)
}

// prepareCreate returns the internal form of a defaulted CRD, as a create would store it.
func prepareCreate(crd *CRD, version kube.Version) (*apiextensions.CustomResourceDefinition, field.ErrorList) {
	internal := &apiextensions.CustomResourceDefinition{}
	err := apiextensionsv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(crd, internal, nil)
	if err != nil {
		return nil, field.ErrorList{field.InternalError(field.NewPath("spec"), err)}
	}
	internal.Namespace = ""
	rest.WipeObjectMetaSystemFields(internal)
	// It drops fields by the gates, which outside an emulation would be those of whichever release another caller has.
	version.Emulate(func() { crdStrategy.PrepareForCreate(context.Background(), internal) })
	return internal, nil
}

// CreateCRD returns the errors and warnings with which a release answers the create of a defaulted CRD.
func CreateCRD(crd *CRD, version kube.Version) (errs field.ErrorList, warnings []string) {
	thinned, remember := takenFields[version].Thin(crd)
	errs, warnings = createAsGiven(thinned, version)
	switch {
	case thinned == crd:
		return errs, warnings
	case len(errs) > 0:
		return createAsGiven(crd, version)
	case len(warnings) > 0:
		return nil, WarningsOnCreate(crd, version)
	}
	remember()
	return nil, nil
}

// takenFields has a memory for each release.
var takenFields = func() map[kube.Version]*thin.Memory {
	memories := map[kube.Version]*thin.Memory{}
	for release := kube.Oldest; release <= kube.Newest; release++ {
		memories[release] = &thin.Memory{}
	}
	return memories
}()

func createAsGiven(crd *CRD, version kube.Version) (errs field.ErrorList, warnings []string) {
	internal, errs := prepareCreate(crd, version)
	if errs != nil {
		return errs, nil
	}
	version.Emulate(func() { warnings = crdStrategy.WarningsOnCreate(context.Background(), internal) })
	return validateAs(version, internal, func(crd *apiextensions.CustomResourceDefinition) field.ErrorList {
		return crdStrategy.Validate(context.Background(), crd)
	}), warnings
}

type validator func(*apiextensions.CustomResourceDefinition) field.ErrorList

func validateAs(version kube.Version, crd *apiextensions.CustomResourceDefinition, validate validator) (errs field.ErrorList) {
	hideWhatIsIgnored(crd, version)
	validate = validate.as(version)
	notCost := func(err *field.Error) bool { return !strings.Contains(err.Detail, "estimated ") }
	version.Emulate(func() {
		errs = validate.recovering(crd)
		if slices.ContainsFunc(errs, notCost) {
			return
		}
		if older := asEstimatedBy(version, crd); older != nil {
			errs = slices.DeleteFunc(validate.recovering(older), notCost)
		}
	})
	return errs
}

// recovering gets past what makes a real server answer 500: selectableFields on a schema that is
// not structural. Without them, validation names what is wrong with the schema.
func (validate validator) recovering(crd *apiextensions.CustomResourceDefinition) (errs field.ErrorList) {
	defer func() {
		if cause := recover(); cause != nil {
			crd.Spec.SelectableFields = nil
			for i := range crd.Spec.Versions {
				crd.Spec.Versions[i].SelectableFields = nil
			}
			errs = validate(crd)
			if len(errs) == 0 {
				errs = field.ErrorList{field.InternalError(field.NewPath("spec"), fmt.Errorf("its validation crashes: %v", cause))}
			}
		}
	}()
	return validate(crd)
}

// WarningsOnCreate is the cheap half of CreateCRD.
func WarningsOnCreate(crd *CRD, version kube.Version) (warnings []string) {
	if internal, errs := prepareCreate(crd, version); errs == nil {
		version.Emulate(func() { warnings = crdStrategy.WarningsOnCreate(context.Background(), internal) })
	}
	return warnings
}

// UpdateCRD returns the errors with which a release refuses to replace an established CRD.
// Its storage version counts as stored, and so do those in its status, if it came from a cluster.
func UpdateCRD(old, updated *CRD, version kube.Version) (errs field.ErrorList) {
	stored, oldErrs := prepareCreate(old, version)
	replacement, errs := prepareCreate(updated, version)
	errs = append(errs, oldErrs...)
	if errs != nil {
		return errs
	}
	for _, name := range old.Status.StoredVersions {
		if crdschema.VersionIndex(old, name) >= 0 && !apiextensions.IsStoredVersion(stored, name) {
			stored.Status.StoredVersions = append(stored.Status.StoredVersions, name)
		}
	}
	apiextensions.SetCRDCondition(stored, apiextensions.CustomResourceDefinitionCondition{
		Type: apiextensions.Established, Status: apiextensions.ConditionTrue,
	})
	stored.ResourceVersion = "1"
	replacement.ResourceVersion = stored.ResourceVersion
	replacement.UID = stored.UID
	hideWhatIsIgnored(stored, version)
	version.Emulate(func() { crdStrategy.PrepareForUpdate(context.Background(), replacement, stored) })
	return validateAs(version, replacement, func(crd *apiextensions.CustomResourceDefinition) field.ErrorList {
		return crdStrategy.ValidateUpdate(context.Background(), crd, stored)
	})
}
