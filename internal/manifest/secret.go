package manifest

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// InSecretData reports whether the path leads into the data of a Secret. root is the object that it starts from.
func (p Path) InSecretData(root any) bool {
	object, _ := root.(map[string]any)
	return object["kind"] == "Secret" && len(p) > 0 && (p[0].Key == "data" || p[0].Key == "stringData")
}

// mayBeSecret is also true of a Secret whose kind is misspelt or missing. No other core kind but ConfigMap has data.
func mayBeSecret(object map[string]any) bool {
	kind, _ := object["kind"].(string)
	hasData := object["data"] != nil || object["stringData"] != nil
	isCore := object["apiVersion"] == "v1" && !strings.EqualFold(kind, "ConfigMap")
	return kind == "Secret" || hasData && (isCore || strings.EqualFold(kind, "Secret"))
}

var (
	secretKind = regexp.MustCompile(`(?m)(?:^[- \t\x{a0}]{0,4}|[{,]\s*|^\s+")["']?kind["']?\s*:?[\s\x{a0}]*["']?Secret(?:List)?\b`)
	// secretSetting matches where a kustomization, or a patch, may give a Secret its data.
	secretSetting = regexp.MustCompile(`[sS]ecretGenerator|stringData|["' ]/data\b|kind\\?["']?: *\\?["']?Secret\b`)
	dataKey       = regexp.MustCompile(`(?m)(?:^|[{,])\s*"?(?:data|stringData)"?\s*:`)
)

// MayHoldSecret goes by the text, so that it can tell of a List, a template, and a document that does not parse.
func MayHoldSecret(text string) bool {
	return strings.Contains(text, "Secret") && secretKind.MatchString(text)
}

// mayBeInSecret is also true of a part of one: kubectl prints the data before the kind, and a key's own dashes end a document.
func (d *Document) mayBeInSecret() bool {
	const reach = 64 << 10
	if MayHoldSecret(d.Text) {
		return true
	}
	if kindKey.MatchString(d.Text) && strings.Count(d.Text, "apiVersion") <= strings.Count(d.Text, "kind") {
		return false
	}
	end := min(d.Offset, len(d.File.Text))
	return dataKey.MatchString(d.Text) || MayHoldSecret(d.File.Text[max(end-reach, 0):end])
}

// mayShowSecret reports whether any line of a document that cannot be read may hold a secret.
func (d *Document) mayShowSecret() bool {
	return d.File.Outside || len(d.SecretLines) > 0 || d.mayBeInSecret() || signOfSecret.MatchString(d.Text)
}

// signOfSecret matches a generator, a patch's operation, or a Secret at any depth, also if they are misspelt.
var signOfSecret = regexp.MustCompile(`(?is)secretGenerator|stringData|path"?: *["']?/data\b|` +
	`kind"?: *["']?secret\b.*\bdata"?:|\bdata"?:.*kind"?: *["']?secret\b`)

// plainProblem matches a parser's message that quotes nothing of the text.
var plainProblem = regexp.MustCompile(`^(?:[a-zA-Z ,;-]|'[-:,\]}]'|<document start>)*$`)

// isInSecretPlace reports whether a path leads into a part that is secret by what it is: the data of a Secret, also of
// one within another object, a secretGenerator, or a patch that may be for a Secret.
func (o *Object) isInSecretPlace(path Path) bool {
	// The path comes first, since searching the text of a large document is slow.
	return o.looksSecret(path) && (mayBeSecret(o.Value) || o.Document != nil && o.Document.mayHoldSecret())
}

func (o *Object) looksSecret(path Path) bool {
	var holder any = o.Value
	for i, step := range path {
		entries, _ := holder.(map[string]any)
		value, _ := Path{step}.Get(holder)
		isPatch := step.IsIndex && strings.HasPrefix(path[:i].LastKey(), "patches")
		isTarget := len(path) > i+1 && path[i+1].Key == "target"
		isSecret := entries["kind"] == "Secret" || i == 0 && mayBeSecret(entries)
		switch {
		case isSecret && !slices.Contains(publicSecretKeys, step.Key),
			isSecret && path[i:].Within(lastAppliedPath),
			entries["op"] != nil && step.Key == "value" && secretSetting.MatchString(fmt.Sprint(" ", entries["path"])),
			// Wrong indentation puts these anywhere.
			step.Key == "stringData" && !o.IsCRD(), step.Key == "data" && mayBeSecret(o.Value),
			strings.EqualFold(path[:i].LastKey(), "secretGenerator") && !slices.Contains(publicGeneratorKeys, step.Key),
			isPatch && !isTarget && mayPatchSecret(value):
			return true
		}
		holder = value
	}
	return false
}

// lastAppliedPath is where kubectl keeps a copy of all of an object.
var lastAppliedPath = Keys("metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration")

var (
	// publicSecretKeys are those of a Secret, and of a reference to one, that hold no data. Any other may, by a slip.
	publicSecretKeys = []string{
		"apiVersion", "apiGroup", "group", "kind", "metadata", "type", "immutable",
		"name", "namespace", "optional", "valuesKey", "targetPath", "fieldPath",
	}
	// publicGeneratorKeys has "" for an item of the list.
	publicGeneratorKeys = []string{"", "name", "namespace", "type", "behavior", "options"}
)

func mayPatchSecret(patch any) bool {
	text, _ := json.Marshal(patch) // A decoded value always encodes.
	return secretSetting.Match(text)
}

// IsSecret reports whether the value at a path is secret, or holds a marked one.
func (o *Object) IsSecret(path Path) bool {
	return o.isInSecretPlace(path) || o.IsMarked(Secret, path)
}

// secretKeys returns the keys on a path that are likely to be pieces of a Secret's value. YAML makes keys of those
// after a comma, around a colon, and within braces.
func (o *Object) secretKeys(path Path) (keys []string) {
	if len(path) == 0 || !mayBeSecret(o.Value) || o.Document == nil || path[0].Key == "metadata" {
		return nil
	}
	const depthOfData = 2
	for i, step := range path {
		entry, isWritten := o.Find(path[:i+1])
		isBare := isWritten && InFlow(entry) && entry.Value.Tag == "!!null" && entry.Value.Value == ""
		if !step.IsIndex && (i >= depthOfData || isBare || strings.ContainsAny(step.Key, ":=")) {
			keys = append(keys, step.Key)
		}
	}
	return keys
}

func (o *Object) hasSecretKey(path Path) bool {
	isMarkedKey := func(mark Mark) bool { return mark.Kind == Secret && mark.InKey && path.Within(mark.Path) }
	return slices.ContainsFunc(o.Marks, isMarkedKey) || len(o.secretKeys(path)) > 0
}
