package rules

import (
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/suggest"
)

// errorHints pairs a phrase of the server's message with what to do. The first match wins.
var errorHints = []struct{ phrase, hint string }{
	{"$ref is not supported", "write the referenced schema out in place; CRDs have no references"},
	{"definitions is not supported", "write each definition out where it is used; CRDs have no references"},
	{"patternProperties is not supported", `use "additionalProperties" for the values, and a CEL rule for the keys`},
	{"is not supported", `remove it; a CEL rule under "x-kubernetes-validations" can express most constraints`},
	{"uniqueItems cannot", `write "x-kubernetes-list-type: set" instead`},
	{"mutual exclusive", `remove "additionalProperties"; undeclared fields are pruned anyway`},
	{"to be structural", `keep only constraints in allOf, anyOf, oneOf and not; give type, description and default outside them, with "nullable: true" for null`},
	{"because it is defined in", "declare the property outside allOf, anyOf, oneOf and not as well"},
	{"must not be empty at the root", `add "type: object"`},
	{"must not be empty for specified", `add a "type", or "x-kubernetes-preserve-unknown-fields: true" to allow anything`},
	{"items: Required", `add "items" with the schema of one item`},
	{"must be object if", `write "type: object"`},
	{"must be true or undefined", "remove the key; pruning is the default"},
	{"metadata is implicitly specified", `keep only "type: object" on the root metadata, with constraints on name and generateName at most`},
	{"fields are allowed at the root", "move the constraint beneath spec, or write it as a CEL rule"},
	{"must have a default or be a required", `add the key to the items' "required" list, or give it a default`},
	{"must be a valid regular expression", "the server uses Go's RE2, which has no lookaround or backreferences, and repeats at most 1000 times"},
	{"must not have unknown fields", "remove from the default what its schema does not declare"},
	{"api-approved.kubernetes.io", "use a group of your own, or annotate the CRD with api-approved.kubernetes.io and the URL of its approval"},
	{"exactly one version marked as storage", `set "storage: true" on one version, and false on the others`},
	{"previously a storage version", `keep the version with "served: false" until its objects are migrated and it has left status.storedVersions`},
	{"field is immutable", "keep the old value; a different one needs a new CRD and a migration of its objects"},
	{"may only be set when validations.schema", "the server mishandles selectableFields that are the same in versions whose schemas differ; vary them, or set them on one version"},
	{"preserveUnknownFields", `remove it, and write "x-kubernetes-preserve-unknown-fields: true" on the fields that need it`},
	{"conversionReviewVersions: Required", "add conversionReviewVersions: [v1]"},
	{"openAPIV3Schema: Required", `add a schema; "{type: object, x-kubernetes-preserve-unknown-fields: true}" accepts anything`},
	{"a DNS-1035 label", "use lower-case letters, digits and -, starting with a letter"},
	{"oldSelf cannot be used", `make the enclosing list "x-kubernetes-list-type: map", or move the rule up to the list`},
	{"is an invalid path", "name a declared string, integer or boolean field that is not inside a list"},
	{"must be one of", "use one of the values that the message lists"},
	{"json path under", "point it at a field beneath the prefix that the message names"},
}

var supportedValues = regexp.MustCompile(`"([^"]*)"`)

func (p *pass) crdErrorHint(crd *apiserver.CRD, err serverError) string {
	if strings.Contains(err.Detail, "must be spec.names.plural") && err.path.LastKey() == "name" {
		return fmt.Sprintf("name it %s.%s", crd.Spec.Names.Plural, crd.Spec.Group)
	}
	message := err.Field + ": " + errorBody(err.Error)
	for _, known := range errorHints {
		if strings.Contains(message, known.phrase) {
			return known.hint
		}
	}
	if inDefault(err.path) && err.Type == field.ErrorTypeRequired {
		return "write the required field into this default; the field's own default is not applied when a default is checked"
	}
	return p.valueHint(err)
}

// valueHint is the advice that follows from the type of an error alone.
func (p *pass) valueHint(err serverError) string {
	value := p.get(err.path)
	_, isString := value.(string)
	written, unquoted := p.object.Unquoted(p.written(err.path))
	wantsString := strings.Contains(err.Detail, "must be of type string") || strings.Contains(err.Detail, "must be of type integer,string")
	switch {
	case value == nil && p.has(err.path):
		return "give it a value or leave the key out; it is null here"
	case unquoted && !isString && wantsString:
		return quoteHint(written, value)
	case err.Type == field.ErrorTypeTypeInvalid:
		return fmt.Sprintf("write a value of the type that the schema gives, not %s", manifest.Describe(value))
	case err.Type == field.ErrorTypeRequired:
		return fmt.Sprintf("add %q", err.path.LastKey())
	case err.Type == field.ErrorTypeForbidden:
		return fmt.Sprintf("remove %q", err.path.LastKey())
	case err.Type == field.ErrorTypeDuplicate:
		return "remove the repeated item"
	case err.Type == field.ErrorTypeNotSupported:
		var supported []string
		for _, match := range supportedValues.FindAllStringSubmatch(err.Detail, -1) {
			supported = append(supported, match[1])
		}
		if nearest, found := suggest.Nearest(fmt.Sprint(value), supported); found {
			return fmt.Sprintf("did you mean %q?", nearest)
		}
		return "use one of the supported values"
	}
	return "change it to meet what the message asks"
}
