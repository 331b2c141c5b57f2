package diff_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/testkit"
)

// edit is a CRD before and after a change.
type edit struct {
	name         string
	old, updated *manifest.Object
	// want is the outcome of comparing them.
	want string
}

func fieldEdits(t *testing.T) (edits []edit) {
	const (
		breaks    = "validation-tightened+"
		safe      = ""
		undecided = "undecided-change"
		text      = "type: string"
		whole     = "type: integer"
		pair      = "type: object, properties: {a: {type: integer}, b: {type: integer}}"
		triple    = "type: object, properties: {a: {type: integer}, b: {type: integer}, c: {type: integer}}"
		port      = "type: object, required: [a, b], properties: {a: {type: integer}, b: {type: string}}"
		ports     = "type: array, items: {" + port + "}"
		defaulted = "type: object, properties: {a: {type: integer}, b: {type: integer}, c: {type: integer, default: 10}}"
		nested    = "type: object, required: [inner], properties: {inner: {" + pair + "}}"
		names     = "type: array, items: {type: string, maxLength: 63}"
		keyed     = ports + ", x-kubernetes-list-type: map, x-kubernetes-list-map-keys: "
		open      = "type: object, x-kubernetes-preserve-unknown-fields: true"
		mode      = "type: object, properties: {a: {type: string, enum: [p, q]}}"
		fewPorts  = ports + ", maxItems: 3"
		values    = "type: object, additionalProperties: "
	)
	rules := func(rules ...string) string {
		return `, x-kubernetes-validations: [{rule: "` + strings.Join(rules, `"}, {rule: "`) + `"}]`
	}
	unique := rules("self.all(x, self.exists_one(y, x == y))")
	const formatted = `{rule: "self != 13", messageExpression: "'not %d'.format([self])"}`
	for _, test := range []struct{ old, updated, want string }{
		{text + `, pattern: "^[a-z]+$"`, text + `, pattern: "^[a-z0-9]+$"`, safe},
		{text + `, pattern: "^[a-z0-9-]+$"`, text + `, pattern: "^[a-z]([-a-z0-9]*[a-z0-9])?$"`, breaks},
		{text + `, pattern: "^[a-z]{1,5}$"`, text + `, maxLength: 5, minLength: 1`, safe},
		{text + `, pattern: "^(a|b)$"`, text + `, enum: [b, a]`, safe},
		{text + `, enum: [ab, cd]`, text + `, enum: [cd, ab], maxLength: 2, pattern: "^[a-d]+$"`, safe},
		{text + `, maxLength: 63`, text + `, maxLength: 62`, breaks},
		{text, text + `, maxLength: 100000`, "validation-tightened"},
		{text, text + `, minLength: 1`, breaks},
		{text, text + `, format: password`, safe},
		{text + `, format: date`, text + `, format: date-time`, breaks},
		{text + `, format: uuid4`, text + `, format: uuid`, undecided},
		{text, text + `, nullable: true`, "widened"},
		{text, text + `, default: a`, "default-changed+"},
		{text + `, default: a`, text, "default-changed+"},
		{text, whole, breaks},
		{"x-kubernetes-int-or-string: true", whole, breaks},
		{whole + `, minimum: 1`, whole + `, minimum: 0, exclusiveMinimum: true`, safe},
		{"type: number, minimum: 0", "type: number, minimum: 0, exclusiveMinimum: true", breaks},
		{"type: number, minimum: 0, maximum: 0.1", "type: number, minimum: 0.01, maximum: 0.1", breaks},
		{whole + `, multipleOf: 4`, whole + `, multipleOf: 2`, safe},
		{whole + `, minimum: 1, maximum: 2`, whole + `, enum: [1, 2], format: int32`, safe},
		{whole + `, format: int64`, whole + `, format: int32`, breaks},
		{values + "{type: string}", values + "{type: string, maxLength: 3}", breaks},
		{values + "{type: integer}", pair, "field-removed+"},
		{pair, values + "{type: integer}", safe},
		{pair, pair + ", maxProperties: 2", safe},
		{pair, pair + ", minProperties: 1", breaks},
		{pair, pair + ", x-kubernetes-map-type: atomic", "client-change"},
		{open, open + ", x-kubernetes-embedded-resource: true", breaks},
		{pair, pair + ", oneOf: [{required: [a]}, {required: [b]}]", breaks},
		{pair, pair + ", not: {required: [a, b]}", breaks},
		{pair + ", anyOf: [{required: [a]}]", pair + ", anyOf: [{required: [b]}, {required: [a]}]", safe},
		{
			pair + ", oneOf: [{required: [a]}, {required: [b]}]",
			triple + ", oneOf: [{required: [c]}, {required: [b]}, {required: [a]}]", safe,
		},
		{whole, whole + ", allOf: [{maximum: 7}]", breaks},
		{ports, ports + ", maxItems: 3", breaks},
		{ports, ports + ", minItems: 1", breaks},
		{ports, keyed + "[a]", breaks},
		{keyed + "[a, b]", keyed + "[a]", breaks},
		{keyed + "[a]", keyed + "[a, b]", "client-change"},
		{keyed + "[a, b]", keyed + "[b, a]", safe},
		{pair + rules("self.a > 0", "self.b > self.a"), pair + rules("(self.a<self.b) && 0 < self.a"), safe},
		{pair + rules("has(self.a)"), pair + rules("has(self.b) || has(self.a)"), safe},
		{pair, triple + rules("!has(self.c) || self.c > 0", "has(self.c) ? has(self.a) : true"), safe},
		{fewPorts + rules("self.all(x, x.a > 0)"), fewPorts + rules("self.all(port, port.a > 0)"), safe},
		{whole + rules("self <= 100"), whole + rules("self <= 50"), breaks},
		{whole + rules("self <= 50"), whole + rules("self <= 100"), safe},
		{whole + rules("self > -5 && 50 > self"), whole + rules("-6 <= self", "self <= 50"), safe},
		{whole + rules("self <= 50"), whole + rules("self < 50"), breaks},
		{whole + rules("self <= 50"), whole + rules("100 <= self"), breaks},
		{whole + rules("self >= 5"), whole + rules("self >= 6"), breaks},
		{whole + rules("!(self <= 50)"), whole + rules("!(self <= 100)"), breaks},
		{pair + rules("!has(self.a) || self.a < 5"), pair + rules("!has(self.a) || self.a < 9"), safe},
		{whole + rules("self % 4 == 0"), whole + rules("self % 2 == 0"), undecided},
		{whole + rules("self <= 50"), whole + ", maximum: 50", undecided},
		{text + ", maxLength: 99", text + ", maxLength: 99" + rules("!self.startsWith('kube-')"), breaks},
		{pair, pair + rules("!has(oldSelf.a) || has(self.a)"), breaks},
		{whole + rules("self >= oldSelf"), whole + rules("self == oldSelf"), breaks},
		{text + `, pattern: "^[a-z]+/[a-z]+$"`, text + `, pattern: "^[a-z]+/[a-z]+$"` + rules("self == oldSelf"), breaks},
		{nested, nested + rules("self == oldSelf"), breaks},
		{text + rules("self.startsWith('https://')"), text + ", maxLength: 100" + rules("self.startsWith('https://')"), breaks},
		{text + ", format: byte", text + ", format: byte, maxLength: 64", breaks},
		{names + ", maxItems: 64" + unique, names + ", maxItems: 32" + unique, breaks},
		{names, names + rules("size(self) <= 100"), breaks},
		{text + rules("self in ['a', 'b']"), text + rules("self in ['b', 'c', 'a']"), safe},
		{text + rules("!(self in ['a', 'b'])"), text + rules("!(self in ['b', 'a'])"), safe},
		{text + rules("self in ['a', 'b']"), text + rules("self in ['a']"), breaks},
		{pair + ", maxProperties: 2", defaulted + ", maxProperties: 2", breaks},
		{pair, defaulted + rules("!has(self.a) || self.a <= self.c"), breaks},
		{defaulted + ", default: {}", defaulted + ", default: {c: 10}", safe},
		{defaulted + ", default: {}", defaulted + ", default: {c: 11}", "default-changed+"},
		{"type: array, items: {type: string, default: a}", "type: array, items: {type: string, default: b}", "default-changed+"},
		{text + ", format: byte", text + ", format: byte, maxLength: 20000", "validation-tightened"},
		{names, names + ", maxItems: 10000", "validation-tightened"},
		{text + ", enum: [a, b]", text + ", allOf: [{enum: [b, a]}]", safe},
		{text + ", allOf: [{enum: [a, b]}]", text + ", enum: [a]", breaks},
		// Rules over has() and enums are decided case by case.
		{pair + rules("has(self.a) != has(self.b)"), pair + rules("(has(self.a) ? 1 : 0) + (has(self.b) ? 1 : 0) <= 1"), safe},
		{pair + rules("!(has(self.a) && has(self.b))"), pair + rules("has(self.a) != has(self.b)"), breaks},
		{text + ", enum: [a, b]", text + ", enum: [a, b]" + rules("self != 'c'"), safe},
		{text + ", enum: [a, b]", text + ", enum: [a, b]" + rules("self != 'b'"), breaks},
		{mode, mode + rules("!has(self.a) || self.a in ['p', 'q']"), safe},
		{mode, mode + rules("self.a in ['p', 'q']"), breaks},
		// The server names a failed rule only by its message, which the rule may write in several ways.
		{whole, whole + `, x-kubernetes-validations: [{rule: "self != 11", message: not eleven}]`, breaks},
		{whole, whole + `, x-kubernetes-validations: [{rule: "self != 12", reason: FieldValueDuplicate}]`, breaks},
		{whole + rules("self > 0"), whole + `, x-kubernetes-validations: [{rule: "self > 0"}, ` + formatted + "]", breaks},
		// Changes that differ only in their cause.
		{text, text + ", maxLength: 100", breaks},
		{text, text + ", maxLength: 3", breaks},
		{text + ", enum: [a, b, c]", text + ", enum: [a, b]", breaks},
		{text + ", enum: [a, b, c]", text + ", enum: [a, c]", breaks},
		{text + ", enum: [a]", text + ", enum: [a, b]", "widened"},
		{text + ", enum: [a]", text + ", enum: [a, c]", "widened"},
		{text + ", enum: [a]", text, "widened"},
		{whole, whole + ", maximum: 5", breaks},
		{whole, whole + ", maximum: 5, exclusiveMaximum: true", breaks},
		{pair, pair + ", required: [a, b]", breaks + " " + breaks},
		{whole, whole + ", allOf: [{maximum: 9}, {minimum: 1}]", breaks},
		{whole, whole + ", maximun: 3", "undeclared-key"},
		{whole + ", maximun: 3", whole + ", maximum: 3", breaks},
		{pair, strings.Replace(pair, "properties", "propertes", 1), "undeclared-key"},
	} {
		crd := func(field string) *manifest.Object {
			return object(t, testkit.CRD(testkit.Object(t, "type: object\nproperties:\n  field: {"+field+"}\n").Value))
		}
		edits = append(edits, edit{test.old + "\n  => " + test.updated, crd(test.old), crd(test.updated), test.want})
	}
	return edits
}

func crdEdits(t *testing.T) (edits []edit) {
	const status = "            status:\n"
	old := testkit.Read(t, testkit.Path("testdata/resources/crd.yaml"))
	for _, test := range []struct{ from, to, want string }{
		{"kind: Thing,", "kind: Item,", "update-refused"},
		{"        scale: {spec", "        # {spec", "subresource-changed"},
		{"size: {type: integer}\n", "size: {type: integer, maximum: 3}\n", "validation-tightened"}, // No create can set status.
		{"note: {type: string,", "note: {x-ui: wide, type: string,", "undeclared-key"},
		{
			status, "            metadata: {type: object, properties: {name: {type: string, maxLength: 20}}}\n" + status,
			"validation-tightened+",
		},
		{status, "            kind: {type: string}\n            metadata: {type: object}\n" + status, ""},
		{"specReplicasPath: .spec.", "specReplicasPath: .spec.other", "subresource-changed"},
		{"plural: things}", "plural: things, singular: item, listKind: Things}", "client-change client-change"},
		{"served: false", "served: true", ""},
		{"plural: things}", "plural: things, shortNames: [th]}", ""},
	} {
		require.Contains(t, old, test.from)
		updated := strings.Replace(old, test.from, test.to, 1)
		name := strings.TrimSpace(test.from) + "\n  => " + strings.Join(strings.Fields(test.to), " ")
		edits = append(edits, edit{name, testkit.Object(t, old), testkit.Object(t, updated), test.want})
	}
	swap := strings.NewReplacer(
		"storage: true", "storage: false",
		"served: false\n      storage: false", "served: false\n      storage: true",
	)
	// v1 loses status, which no create can set, and both served versions lose spec.
	return append(edits, edit{
		"a new storage version that lacks fields", testkit.Object(t, old), testkit.Object(t, swap.Replace(old)),
		"field-removed field-removed+ field-removed+",
	})
}

func storageEdits(t *testing.T) []edit {
	version := func(name, storage, field string) string {
		schema := "{openAPIV3Schema: {type: object, properties: {a: {" + field + "}}}}"
		return "{name: " + name + ", served: true, storage: " + storage + ", schema: " + schema + "}"
	}
	crd := func(versions ...string) *manifest.Object {
		crd := testkit.CRD(map[string]any{"type": "object"})
		manifest.Keys("spec", "versions").Set(crd, testkit.Object(t, "versions: ["+strings.Join(versions, ", ")+"]").Value["versions"])
		return object(t, crd)
	}
	const plain, defaulted = "type: string", "type: string, default: x"
	old := crd(version("v1", "true", plain))
	return []edit{
		{
			"a new storage version with a default", old,
			crd(version("v1", "false", plain), version("v2", "true", defaulted)), "default-changed+",
		},
		{"a new served version with a default", old, crd(version("v1", "true", plain), version("v2", "false", defaulted)), ""},
	}
}

func dropdownEdits(t *testing.T) []edit {
	crd := func(annotations map[string]any) *manifest.Object {
		crd := testkit.CRD(testkit.Object(t, "{type: object, properties: {a: {type: string}, b: {type: string}}}").Value)
		manifest.Keys("metadata", "annotations").Set(crd, annotations)
		return object(t, crd)
	}
	const (
		fields  = "options.cozystack.io/fields"
		source  = "options.cozystack.io/source."
		changed = "dropdown-changed"
	)
	old := crd(map[string]any{source + "a": "x", source + "b": "y"})
	listed := crd(map[string]any{fields: "spec.a:x,spec.b:y"})
	return []edit{
		{"a dropdown is removed", old, crd(map[string]any{source + "a": "x"}), changed},
		{"a dropdown has another source", old, crd(map[string]any{source + "a": "x", source + "b": "z"}), changed},
		{"a dropdown has a third source", old, crd(map[string]any{source + "a": "x", source + "b": "w"}), changed},
		{"dropdowns have the other form", old, listed, changed},
		{"dropdowns have both forms", old, crd(map[string]any{source + "a": "x", source + "b": "y", fields: "spec.a:x,spec.b:y"}), ""},
		{"two dropdowns of one annotation are removed", listed, crd(map[string]any{}), changed + " " + changed},
	}
}

// sampleEdits have no want: their files say what is expected, line by line.
func sampleEdits(t *testing.T) (edits []edit) {
	for _, folder := range testkit.Glob(t, "testdata/diff/*") {
		edits = append(edits, edit{
			name:    filepath.Base(folder),
			old:     testkit.Object(t, testkit.Read(t, folder+"/old.yaml")),
			updated: testkit.Object(t, testkit.Read(t, folder+"/new.yaml")),
		})
	}
	return edits
}
