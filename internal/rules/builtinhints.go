package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/cozystack/crdgate/internal/apiserver/typedpatch"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/suggest"
)

// The first of builtInHints that matches wins. A test provokes each of them.
var builtInHints = []errorHint{
	{missing: "pathType", hint: `add "pathType: Prefix", or Exact or ImplementationSpecific`},
	{missing: "selector", hint: `add "selector", with the labels of the pod template under "matchLabels"`},
	{phrase: "minAvailable and maxUnavailable", hint: "keep one of the two"},
	{phrase: outsideNodePorts, hint: "choose a port in that range, leave nodePort out, or set nodePortRange in .crdgate.yaml"},
	{phrase: "must be less than or equal to", hint: "lower it, or raise the limit that the message names"},
	{phrase: "a lowercase RFC 1123", hint: "use lower-case letters, digits and -, starting and ending with a letter or a digit"},
	{phrase: "a valid config key", hint: "rename the key, with only letters, digits, -, _ and ."},
	{phrase: "a valid label must", hint: "use letters, digits, -, _ and ., or make it an annotation, which takes any text"},
}

var lengthLimit = regexp.MustCompile(`(?:no|not be) more than (\d+) (?:characters|bytes)`)

func (p *pass) resourceHint(err serverError) string {
	if err.Field == "metadata.name" && p.object.Name() == "" && p.object.Text("metadata", "generateName") != "" {
		return "give it a name; apply cannot use generateName"
	}
	if !p.builtIn {
		return p.valueHint(err)
	}
	text := p.text(err.path)
	limit := lengthLimit.FindStringSubmatch(err.Detail)
	switch {
	case limit != nil && p.isSecret(err.path):
		return "shorten it to " + limit[1]
	case limit != nil && text != "" && text == err.BadValue:
		return p.lengthHint(err.path, limit[1])
	case isSelectorMismatch(err):
		return p.selectorHint()
	case err.Type == field.ErrorTypeNotFound && isMount(err.path) && !p.isSecret(err.path):
		return mountHint(text, p.volumeNames(err.path))
	case err.path.LastKey() == "schedule" && !p.isSecret(err.path) && len(strings.Fields(text)) == 6:
		return fmt.Sprintf("a schedule has five fields and no seconds: %q", strings.Join(strings.Fields(text)[1:], " "))
	case err.Type == field.ErrorTypeRequired && p.has(err.path) && len(err.path.Children(p.value)) > 0:
		return "add what the message asks for"
	case err.Type == field.ErrorTypeRequired && p.has(err.path):
		return "give it a value; it is empty here"
	case err.Type == field.ErrorTypeDuplicate:
		return "remove the repeated item, or give it a value of its own"
	case err.Type == field.ErrorTypeInvalid && strings.HasPrefix(err.path.LastKey(), ".docker"):
		return "write JSON, as kubectl create secret docker-registry does"
	case len(err.path) == 0:
		return "correct what the message names"
	}
	for _, known := range builtInHints {
		if known.matches(err.Error, err.Detail) {
			return known.hint
		}
	}
	return p.valueHint(err)
}

func (p *pass) lengthHint(path manifest.Path, limit string) string {
	text := p.text(path)
	subject := "the value"
	if path.LastKey() == "name" {
		subject = "the name"
	}
	if release := p.options.Sender.Release; release != "" && strings.Contains(text, release) {
		return fmt.Sprintf("%s is %d characters once the release name is added; shorten either, or cut it with trunc %s",
			subject, len(text), limit)
	}
	return fmt.Sprintf("%s is %d characters; shorten it to %s", subject, len(text), limit)
}

func (p *pass) selectorHint() string {
	labels := manifest.Keys("spec", "template", "metadata", "labels")
	for _, selected := range manifest.Keys("spec", "selector", "matchLabels").Children(p.value) {
		label := labels.Key(selected.LastKey())
		wanted := selected.LastKey() + ": " + p.describe(selected)
		switch {
		case !p.has(label):
			return fmt.Sprintf("the selector asks for %s; add that label to the pod template", wanted)
		case p.text(label) != p.text(selected):
			return fmt.Sprintf("the selector asks for %s, and the pod template has %s; make them the same", wanted, p.describe(label))
		}
	}
	return "give the pod template labels that meet all of spec.selector"
}

func mountHint(name string, volumes []string) string {
	if nearest, found := suggest.Nearest(name, volumes); found {
		return fmt.Sprintf("did you mean the volume %q?", nearest)
	}
	return fmt.Sprintf(`add a volume named %q to the pod's "volumes", or remove the mount`, name)
}

func listItemHint(fault typedpatch.Fault, otherwise string) string {
	_, missingKey, _ := strings.Cut(fault.Detail, "has no ")
	if key, err := strconv.QuotedPrefix(missingKey); err == nil {
		return "add " + key + `, or remove a "-" that splits one item in two`
	}
	switch {
	case fault.Value == nil:
		return `remove the "-" that has nothing after it`
	case slices.Contains([]string{"env", "ports"}, fault.Path.LastKey()):
		return "keep one of the two; Helm 4 and Flux apply on the server side, which refuses the repeat"
	}
	return otherwise
}

// shapeHint knows the slips that turn a list into a map, and a map into a list.
func shapeHint(fault typedpatch.Fault, otherwise string) string {
	switch written := typedpatch.ShapeOf(fault.Value); {
	case fault.Expected == typedpatch.List && written == typedpatch.Map:
		return `write a list: start each item with "- ", and write [] for none`
	case fault.Expected == typedpatch.Map && written == typedpatch.List:
		return `write a map: "key: value" lines with no "- " before them, and {} for none`
	case fault.Expected == typedpatch.String && written == typedpatch.Map:
		return `write a string; to keep YAML or JSON as text, quote it or put "|" after the key`
	}
	return otherwise
}

const outsideNodePorts = "The range of valid ports"
