package rules

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/suggest"
)

// errorHint is what to do about one kind of error of the server.
type errorHint struct {
	// missing is the key of a required field.
	missing string
	// phrase is part of the message, for errors whose type and field do not tell them from others.
	phrase string
	hint   string
	// marker is the hint for someone who edits the Go, if that is another.
	marker string
}

func (h errorHint) matches(err *field.Error, message string) bool {
	if h.missing != "" {
		return err.Type == field.ErrorTypeRequired && strings.HasSuffix(err.Field, "."+h.missing)
	}
	return strings.Contains(message, h.phrase)
}

// The first of errorHints that matches wins. A test provokes each of them.
var errorHints = []errorHint{
	{phrase: "$ref is not supported", hint: "write the referenced schema out in place; CRDs have no references"},
	{phrase: "definitions is not supported", hint: "write each definition out where it is used; CRDs have no references"},
	{
		phrase: "patternProperties is not supported",
		hint:   `use "additionalProperties" for the values, and a CEL rule for the keys`,
	},
	{phrase: "is not supported", hint: `remove it; a CEL rule under "x-kubernetes-validations" can express most constraints`},
	{
		phrase: "uniqueItems cannot",
		hint:   `write "x-kubernetes-list-type: set" instead`,
		marker: "write +listType=set instead",
	},
	{phrase: "mutual exclusive", hint: `remove "additionalProperties"; undeclared fields are pruned anyway`},
	{
		phrase: "to be structural",
		hint: `keep only constraints in allOf, anyOf, oneOf and not; ` +
			`give type, description and default outside them, with "nullable: true" for null`,
	},
	{phrase: "because it is defined in", hint: "declare the property outside allOf, anyOf, oneOf and not as well"},
	{phrase: "must not be empty at the root", hint: `add "type: object"`},
	{
		phrase: "must not be empty for specified",
		hint:   `add a "type", or "x-kubernetes-preserve-unknown-fields: true" to allow anything`,
		marker: "add +kubebuilder:validation:Type=TYPE, or +kubebuilder:pruning:PreserveUnknownFields to allow anything",
	},
	{
		phrase: "x-kubernetes-list-map-keys: Required value",
		hint:   `name the items' keys in "x-kubernetes-list-map-keys"`,
		marker: "add +listMapKey=NAME, with the JSON name of the field that tells the items apart",
	},
	{missing: "items", hint: `add "items" with the schema of one item`},
	{
		phrase: "must be object if",
		hint:   `write "type: object"`,
		marker: "add +kubebuilder:validation:Type=object",
	},
	{phrase: "must be true or undefined", hint: "remove the key; pruning is the default"},
	{
		phrase: "metadata is implicitly specified",
		hint:   `keep only "type: object" on the root metadata, with constraints on name and generateName at most`,
	},
	{phrase: "fields are allowed at the root", hint: "move the constraint beneath spec, or write it as a CEL rule"},
	{
		phrase: "must have a default or be a required",
		hint:   `add the key to the items' "required" list, or give it a default`,
		marker: "mark the items' key +required, or give it a +kubebuilder:default=VALUE",
	},
	{
		phrase: "must be a valid regular expression",
		hint:   "the server uses Go's RE2, which has no lookaround or backreferences, and repeats at most 1000 times",
	},
	{phrase: "must not have unknown fields", hint: "remove from the default what its schema does not declare"},
	{
		phrase: "api-approved.kubernetes.io",
		hint:   "use a group of your own, or annotate the CRD with api-approved.kubernetes.io and the URL of its approval",
		marker: `use a group of your own, or add +kubebuilder:metadata:annotations="api-approved.kubernetes.io=URL"`,
	},
	{
		phrase: "exactly one version marked as storage",
		hint:   `set "storage: true" on one version, and false on the others`,
		marker: "put +kubebuilder:storageversion on the kind in one version, and in no other",
	},
	{
		phrase: "previously a storage version",
		hint:   `keep the version with "served: false" until its objects are migrated and it has left status.storedVersions`,
		marker: "keep the version's type, marked +kubebuilder:unservedversion, until it has left status.storedVersions",
	},
	{
		phrase: apivalidation.FieldImmutableErrorMsg,
		hint:   "keep the old value; a different one needs a new CRD and a migration of its objects",
	},
	{
		phrase: "may only be set when validations.schema",
		hint: "the server mishandles selectableFields that are the same in versions whose schemas differ; " +
			"vary them, or set them on one version",
	},
	{
		phrase: "preserveUnknownFields",
		hint:   `remove it, and write "x-kubernetes-preserve-unknown-fields: true" on the fields that need it`,
	},
	{missing: "conversionReviewVersions", hint: "add conversionReviewVersions: [v1]"},
	{
		missing: "openAPIV3Schema",
		hint:    `add a schema; "{type: object, x-kubernetes-preserve-unknown-fields: true}" accepts anything`,
	},
	{phrase: "a DNS-1035 label", hint: "use lower-case letters, digits and -, starting with a letter"},
	{
		phrase: "oldSelf cannot be used",
		hint:   `make the enclosing list "x-kubernetes-list-type: map", or move the rule up to the list`,
		marker: "give the enclosing list +listType=map and +listMapKey=NAME, or move the rule up to the list",
	},
	{phrase: "is an invalid path", hint: "name a declared string, integer or boolean field that is not inside a list"},
	{phrase: "must be one of", hint: "use one of the values that the message lists"},
	{phrase: "json path under", hint: "point it at a field beneath the prefix that the message names"},
}

var (
	supportedValues = regexp.MustCompile(`"([^"]*)"`)
	stringWanted    = regexp.MustCompile(`must be of type (integer,)?string`)
)

func hintFor(err *field.Error) (errorHint, bool) {
	message := err.Field + ": " + ErrorBody(err)
	for _, known := range errorHints {
		if known.matches(err, message) {
			return known, true
		}
	}
	return errorHint{}, false
}

// SchemaHint says what to do about an error of the server in a schema.
func SchemaHint(err *field.Error) string {
	known, _ := hintFor(err)
	return cmp.Or(known.hint, lastResortHint)
}

const lastResortHint = "change it to meet what the message asks"

func (p *pass) crdErrorHint(crd *apiserver.CRD, err serverError) string {
	if strings.Contains(err.Detail, "must be spec.names.plural") && err.path.LastKey() == "name" {
		return fmt.Sprintf("name it %s.%s", crd.Spec.Names.Plural, crd.Spec.Group)
	}
	if known, isKnown := hintFor(err.Error); isKnown {
		return known.hint
	}
	if inDefault(err.path) && err.Type == field.ErrorTypeRequired {
		return "write the required field into this default; the field's own default is not applied when a default is checked"
	}
	return p.valueHint(err)
}

// markerHint is crdErrorHint for someone who edits the Go, or "" if that serves.
func (p *pass) markerHint(err serverError) string {
	if known, isKnown := hintFor(err.Error); isKnown {
		return known.marker
	}
	if slices.Equal(err.path, manifest.Keys("spec", "scope")) {
		return "write +kubebuilder:resource:scope=Namespaced, or +kubebuilder:resource:scope=Cluster"
	}
	if err.path.LastKey() == "x-kubernetes-map-type" && strings.Contains(err.Detail, "atomic") {
		return "mark the items' type +structType=atomic, or give the list +listType=map and +listMapKey=NAME"
	}
	return ""
}

// valueHint is the advice that follows from the type of an error alone.
func (p *pass) valueHint(err serverError) string {
	value := p.get(err.path)
	_, isString := value.(string)
	written, unquoted := p.object.Unquoted(p.written(err.path))
	wantsString := stringWanted.MatchString(err.Detail)
	switch {
	case value == nil && p.has(err.path):
		return "give it a value or leave the key out; it is null here"
	case unquoted && !isString && wantsString && p.isSecret(err.path):
		return "quote it"
	case unquoted && !isString && wantsString:
		return quoteHint(written, value)
	case err.Type == field.ErrorTypeTypeInvalid:
		return fmt.Sprintf("write a value of the type that the schema gives, not %s", p.describe(err.path))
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
	return lastResortHint
}
