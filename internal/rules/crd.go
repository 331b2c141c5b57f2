package rules

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/apiserver/decode"
	"github.com/cozystack/crdgate/internal/apiserver/typedpatch"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
)

var apiVersionRule = finding.Rule{
	Name: "api-version", Severity: finding.Error,
	Summary: "A CRD is not `apiextensions.k8s.io/v1`, kind `CustomResourceDefinition`.",
	Reason:  "No supported release serves another version; `v1beta1` was removed in 1.22. The rest of such a CRD is not checked.",
}

// Definition is a CRD that has been checked.
type Definition struct {
	Object *manifest.Object
	// CRD is decoded and defaulted, or nil if that failed. If Refused, it is crdgate's best reading.
	CRD     *apiserver.CRD
	Refused bool
}

// CRD checks one object that manifest.Object.IsCRD accepts.
func CRD(object *manifest.Object, options Options) (Definition, []finding.Finding) {
	p := newPass(object, "CRD", options)
	p.checkApplyMetadata()
	crd := p.read()
	if crd != nil {
		errs, warnings := apiserver.CreateCRD(crd, p.options.Version)
		p.reportCRDErrors(crd, p.withHiddenErrors(crd, errs, func(other *apiserver.CRD) field.ErrorList {
			errs, _ := apiserver.CreateCRD(other, p.options.Version)
			return errs
		}))
		p.reportServerWarnings(crd, warnings)
		p.checkCRDSize(crd)
		p.runLints(crd)
	}
	return Definition{Object: object, CRD: crd, Refused: p.refused}, p.findings
}

// read runs the steps before the server's validation, and returns nil if the CRD does not get that far.
func (p *pass) read() *apiserver.CRD {
	if !p.checkTypeMeta() {
		return nil
	}
	p.checkMisreadings()
	p.checkNewerFields(false)
	return p.decode()
}

func (p *pass) checkTypeMeta() bool {
	wanted := apiextensionsv1.SchemeGroupVersion.String()
	switch apiVersion := p.object.APIVersion(); {
	case strings.HasSuffix(apiVersion, "/v1beta1"):
		message := apiVersion + " was removed in Kubernetes 1.22; the API server refuses this CRD"
		hint := "convert it to " + wanted + ", where each entry of spec.versions has its own schema, subresources and printer columns"
		p.refuse(apiVersionRule, manifest.Keys("apiVersion"), message, hint)
	case apiVersion != wanted:
		message := fmt.Sprintf("no API server serves CRDs at apiVersion %q", apiVersion)
		p.refuse(apiVersionRule, manifest.Keys("apiVersion"), message, "write apiVersion: "+wanted)
	case p.object.Kind() != manifest.CRDKind:
		message := fmt.Sprintf("%s has no kind %q", wanted, p.object.Kind())
		p.refuse(apiVersionRule, manifest.Keys("kind"), message, "write kind: "+manifest.CRDKind)
	default:
		return true
	}
	return false
}

func (p *pass) decode() *apiserver.CRD {
	patchType, err := typedpatch.ForCRD()
	if err != nil {
		p.refuse(invalidCRDRule, nil, err.Error(), "this build of crdgate is broken; run make generate and build it again")
		return nil
	}
	p.checkPatch(patchType, p.adviseOnCRDKey)
	p.checkNewerFields(true)
	crd, err := decode.CRD(p.value)
	if err != nil {
		for _, bad := range decode.FindUndecodable(p.value) {
			p.reportUndecodable(bad)
		}
		crd, err = decode.CRD(p.value)
		if err != nil {
			return nil
		}
	}
	apiserver.DefaultCRD(crd)
	return crd
}

func (p *pass) reportUndecodable(bad decode.Undecodable) {
	expected := "another type of value"
	hint := "the decoder says: " + bad.Err.Error()
	_, notBase64 := errors.AsType[base64.CorruptInputError](bad.Err)
	mismatch, isMismatch := errors.AsType[*json.UnmarshalTypeError](bad.Err)
	switch key := bad.Path.LastKey(); {
	case notBase64:
		expected = "base64"
		hint = "give the base64 of a PEM certificate, or leave the key out for an injector to set"
	case isMismatch && reflect.Zero(mismatch.Type).CanInt():
		expected = "a whole number in range"
		hint = "round it, or lower it"
	case strings.EqualFold(key, "time") || strings.HasSuffix(key, "Time") || strings.HasSuffix(key, "Timestamp"):
		expected = "a time"
		hint = "write it as 2006-01-02T15:04:05Z, or leave the key out"
	}
	p.refuse(WrongType, bad.Path, p.wrongTypeMessage(bad.Path, expected), hint)
	p.remove(bad.Path)
}
