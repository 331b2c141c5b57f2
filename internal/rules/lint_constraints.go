package rules

import (
	"fmt"
	"maps"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/suggest"
)

var requiredUndeclaredLint = lint{
	rule: finding.Rule{
		Name: "required-undeclared", Severity: finding.Warning,
		Summary: "`required` names a property that the schema does not declare.",
		Reason:  "An object is refused without the field, and refused or pruned with it.",
	},
	schema: func(l linter, node schemaNode) {
		isObject := node.typed == node.Schema && node.Type == "object"
		if !isObject || crdschema.KeepsUnknown(node.Schema) || node.AdditionalProperties != nil {
			return
		}
		isResource := node.XEmbeddedResource || len(node.path) == schemaRootLength
		for i, name := range node.Required {
			_, declared := node.Properties[name]
			implicit := isResource && (name == "apiVersion" || name == "kind" || name == "metadata")
			mended := slices.Contains(l.pass.removedKeys, name)
			if declared || implicit || mended || l.pass.isExplained(node.path.Key("properties")) {
				continue
			}
			message := fmt.Sprintf("%q is required but not declared, so no object can set this field's parent", name)
			choices := suggest.Choices(name, "properties", slices.Collect(maps.Keys(node.Properties)))
			l.flag(node.path.Key("required").Index(i), message, "declare it or remove it; "+choices)
		}
	},
}

var roundedBoundLint = lint{
	rule: finding.Rule{
		Name: "rounded-bound", Severity: finding.Warning,
		Summary: "A `minimum`, `maximum` or `multipleOf` has more digits than the server keeps.",
		Reason:  "Bounds are stored as float64, which holds whole numbers exactly only up to 2^53.",
	},
	schema: func(l linter, node schemaNode) {
		check := func(keyword string, bound *float64) {
			if bound == nil || math.Abs(*bound) < 1<<53 {
				return
			}
			path := node.path.Key(keyword)
			text, _ := l.pass.object.Unquoted(l.pass.written(path))
			stored := strconv.FormatFloat(*bound, 'f', 0, 64)
			shortest := strconv.FormatFloat(*bound, 'f', -1, 64)
			written, isWhole := new(big.Int).SetString(text, 10)
			if isWhole && written.String() != stored && text != shortest {
				const hint = "drop the bound if the type already implies it, or check it exactly with a CEL rule"
				l.flag(path, fmt.Sprintf("%s %s is stored as %s", keyword, text, stored), hint)
			}
		}
		check("minimum", node.Minimum)
		check("maximum", node.Maximum)
		check("multipleOf", node.MultipleOf)
	},
}

var quotedPattern = regexp.MustCompile("^('\\^.*'|\"\\^.*\"|`\\^.*`)$")

var unsatisfiableLint = lint{
	rule: finding.Rule{
		Name: "unsatisfiable", Severity: finding.Warning,
		Summary: "A constraint that no value can meet.",
		Reason: "It covers a lower bound above its upper bound, a `multipleOf` that is not positive, " +
			"an `enum` value of the wrong type, and an anchored `pattern` inside literal quotes.",
	},
	schema: func(l linter, node schemaNode) {
		checkRange(l, node, "minimum", "maximum", node.Minimum, node.Maximum)
		checkRange(l, node, "minLength", "maxLength", node.MinLength, node.MaxLength)
		checkRange(l, node, "minItems", "maxItems", node.MinItems, node.MaxItems)
		checkRange(l, node, "minProperties", "maxProperties", node.MinProperties, node.MaxProperties)
		if node.MultipleOf != nil && *node.MultipleOf <= 0 {
			l.flag(node.path.Key("multipleOf"), "multipleOf is not positive, so every value is refused", "give a number above zero")
		}
		if node.Pattern != "" && quotedPattern.MatchString(node.Pattern) {
			const hint = "remove the inner quotes; in a Go marker, use backticks"
			l.flag(node.path.Key("pattern"), "the quotes are part of this pattern, so it matches nothing", hint)
		}
		checkEnum(l, node)
	},
}

func checkRange[N int64 | float64](l linter, node schemaNode, lowKey, highKey string, low, high *N) {
	if low != nil && high != nil && *low > *high {
		message := fmt.Sprintf("%s %v is above %s %v, so every value is refused", lowKey, *low, highKey, *high)
		l.flag(node.path.Key(lowKey), message, "swap or correct the bounds")
	}
}

// angleGroupsSince is the first release whose every build has a Go that knows (?<name>...).
const angleGroupsSince kube.Version = 30

var angleGroup = regexp.MustCompile(`(^|[^\\])\(\?<\w+>`)

var patternPortabilityLint = lint{
	rule: finding.Rule{
		Name: "pattern-portability", Severity: finding.Warning,
		Summary: "On 1.29, a `pattern` names a group as `(?<name>...)`.",
		Reason:  "The verdict depends on the Go that built the server: Go 1.21, which built the early 1.29 releases, refuses it.",
	},
	schema: func(l linter, node schemaNode) {
		if l.pass.options.Version < angleGroupsSince && angleGroup.MatchString(node.Pattern) {
			message := fmt.Sprintf("some builds of Kubernetes %s refuse (?<name>...); %s is the first that always accepts it",
				l.pass.options.Version, angleGroupsSince)
			l.flag(node.path.Key("pattern"), message, "write (?P<name>...)")
		}
	},
}
