package explore

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/render/helm/flow"
	"github.com/cozystack/crdgate/internal/render/helm/standin"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/secret"
)

// notTheCharts are the rules about what a cluster has or allows. Whoever sets a value sees to that.
var notTheCharts = []string{
	rules.MissingPrerequisite.Name, rules.AdmissionDenied.Name, rules.UncheckedUnit.Name, rules.UncheckedObject.Name,
	rules.RenderLimit.Name, rules.Ownership.Name, rules.CRDOwnership.Name,
}

// stopsRelease reports whether a finding keeps a release from installing or from working.
func stopsRelease(found finding.Finding) bool {
	return found.Severity == finding.Error && !slices.Contains(notTheCharts, found.Rule) || found.Rule == rules.BrokenReference.Name
}

var itemOfList = regexp.MustCompile(`\[\d+\]`)

// causeOf is the same for one mistake under other values, with which its object may have another name and other lines.
func causeOf(found finding.Finding) string {
	kind, _, _ := strings.Cut(found.Object, "/")
	detail := itemOfList.ReplaceAllString(found.Path, "[]")
	if found.Rule == rules.ChartRender.Name && !found.Rendered {
		detail = fmt.Sprint(found.Line)
	}
	return strings.Join([]string{found.Rule, found.File, kind, detail}, "\n")
}

func isUnreadable(found finding.Finding) bool {
	return found.Rule == manifest.SyntaxRule.Name || found.Rule == rules.ChartRender.Name
}

// isAboutStructure reports whether a finding is one that no value, however unwise, excuses.
func isAboutStructure(found finding.Finding) bool {
	return isUnreadable(found) || found.Rule == manifest.DuplicateKeyRule.Name || found.Rule == rules.RenderedTwice.Name ||
		isUnknownKey(found) || found.Rule == rules.UnknownAPIRule.Name || found.Rule == rules.ListItem.Name
}

func isUnknownKey(found finding.Finding) bool {
	return found.Rule == rules.UndeclaredKey.Name || found.Rule == rules.DroppedKey.Name
}

// isDangling reports whether a finding is about a name that leads nowhere.
func isDangling(found finding.Finding) bool {
	return found.Rule == rules.BrokenReference.Name || found.Rule == rules.UnknownDependency.Name ||
		hasCause(found, field.ErrorTypeNotFound)
}

func hasCause(found finding.Finding, cause field.ErrorType) bool {
	return slices.Contains(strings.Fields(found.Cause), string(cause))
}

// isMisplaced reports whether a finding may be about a right value at the wrong indent.
func isMisplaced(found finding.Finding) bool {
	return isUnknownKey(found) || found.Rule == rules.WrongType.Name || isUnreadable(found)
}

// quotesSample reports whether a finding complains of made-up text. A typical value in the wrong place is no such case.
func quotesSample(found finding.Finding, own choices) bool {
	hasTypical := slices.ContainsFunc(own, func(c choice) bool { return c.origin == typical || c.origin == awkward })
	text := strings.ToLower(found.Message)
	return strings.Contains(text, standin.Text) || strings.Contains(text, word) && (!isMisplaced(found) || !hasTypical)
}

// isChartsFault takes the fewest choices that bring a finding out, and their exact trial.
func (s *search) isChartsFault(found finding.Finding, own choices, trial Trial) bool {
	switch {
	case quotesSample(found, own):
		return false
	case trial.Err != nil:
		return isTemplatesFault(helm.OneLine(trial.Err), own)
	}
	isAwkward := slices.ContainsFunc(own, func(c choice) bool { return c.origin == awkward })
	return isAwkward || !slices.ContainsFunc(own, func(c choice) bool { return c.excuses(found, trial) })
}

// excuses reports whether a finding may be the doing of whoever makes a choice.
func (c choice) excuses(found finding.Finding, trial Trial) bool {
	_, isSwitch := c.value.(bool)
	isOff := c.path != nil && !isTrue(c.value)
	switch {
	case c.lookup != nil:
		return !isAboutStructure(found)
	case isOff && !isSwitch:
		return !isAboutStructure(found) || isUnreadable(found)
	case isOff && found.Rule == rules.BrokenReference.Name:
		return true // Who turns an object off brings their own.
	case isSwitch && hasCause(found, field.ErrorTypeInvalid):
		return secret.Has(found.Path+" "+found.Message, c.path.Name()) // It is what was asked for.
	case c.origin == offered || c.origin == awkward:
		return false
	}
	// Kubernetes takes many a field only together with some other, and that is for the user to know.
	isLacking := hasCause(found, field.ErrorTypeRequired) && (c.origin != guessed || isWord(c.value))
	isPlain := isAboutStructure(found) || isMisplaced(found) || isDangling(found) || isLacking ||
		hasCause(found, field.ErrorTypeDuplicate)
	return !isPlain || isAtSample(found, c, trial)
}

func isWord(value any) bool {
	return formOf(value) == scalarForm && !breaksYAML(value)
}

var failingExpression = regexp.MustCompile(`^.* at <(.*?)>: (.*)$`)

// hasLostTop reports whether a template asks the dot of a with or a range for .Values or the like, which no value mends.
func hasLostTop(found finding.Finding) bool {
	match := failingExpression.FindStringSubmatch(found.Message)
	if match == nil {
		return false
	}
	fields := strings.Split(match[1], ".")
	if len(fields) < 3 || fields[0] != "" || !flow.IsBuiltIn(fields[1]) {
		return false
	}
	return strings.HasSuffix(match[2], "{}."+fields[2]) || strings.Contains(match[2], "field "+fields[1])
}

// isTemplatesFault takes the error of a render. With a made-up value, that may only lack what the template reads of it.
func isTemplatesFault(message string, own choices) bool {
	madeUp := slices.DeleteFunc(slices.Clone(own), func(c choice) bool {
		return c.origin == offered && c.lookup == nil || c.origin == awkward
	})
	match := failingExpression.FindStringSubmatch(message)
	if strings.Contains(message, "error calling tpl") {
		return false // It is in a value, which the user writes.
	}
	if len(madeUp) == 0 || match == nil {
		return len(madeUp) == 0
	}
	expression, problem := match[1], match[2]
	isOfSample := slices.ContainsFunc(madeUp, func(c choice) bool {
		return c.path != nil && (strings.Contains(expression+".", "."+c.path.Name()+".") && strings.Contains(problem, "evaluat"))
	})
	isSure := !slices.ContainsFunc(madeUp, func(c choice) bool { return c.origin != typical })
	switch {
	case strings.Contains(problem, "no template") || strings.Contains(problem, "wrong number of args"):
		return true
	case strings.Contains(problem, "evaluat"):
		return slices.ContainsFunc(strings.Split(expression, "."), flow.IsBuiltIn) && !isOfSample
	}
	return isSure && strings.Contains(problem, "wrong type for value")
}

// isAtSample reports whether a finding is at a made-up value, or within it. That a typical one is in the wrong place, or
// has been printed as another type, is still the template's doing.
func isAtSample(found finding.Finding, c choice, trial Trial) bool {
	key := manifest.ParsePath(found.Path).LastKey()
	switch {
	case c.origin == guessed && breaksYAML(c.value):
		return true
	case isUnreadable(found):
		return found.Rule == rules.ChartRender.Name && c.origin != typical // It may have to be a whole object.
	case c.origin == typical && isUnknownKey(found):
		return false
	case isUnknownKey(found) || found.Rule == manifest.DuplicateKeyRule.Name:
		return hasKey(c.value, key) && (c.origin != built || found.Rule == manifest.DuplicateKeyRule.Name)
	}
	for _, object := range trial.Rendering.Objects {
		if object.Subject() != found.Subject {
			continue
		}
		path := manifest.ParsePath(found.Path)
		for depth := range len(path) + 1 {
			value, _ := path[:depth].Get(object.Value)
			// A map or a list that has become text has been printed without toYaml.
			isPrinted := c.origin == typical && found.Rule == rules.WrongType.Name && formOf(value) == scalarForm
			if isPartOf(value, c.value) && !isPrinted {
				return true
			}
		}
		return false
	}
	// The finding is in a unit that the release brings.
	return c.origin == guessed || found.Rule == rules.WrongType.Name
}

// breaksYAML reports whether a value has text that no template is expected to quote, as the placeholders of examples do.
func breaksYAML(value any) bool {
	return slices.ContainsFunc(manifest.Scalars(value), func(text string) bool { return strings.ContainsAny(text, "<>{}[]*\n\"") })
}

// isPartOf reports whether a rendered value is a made-up one, or a part of that.
func isPartOf(rendered, madeUp any) bool {
	if rendered == nil {
		return false
	}
	if fmt.Sprint(rendered) == fmt.Sprint(madeUp) && formOf(rendered) == formOf(madeUp) {
		return true
	}
	switch madeUp := madeUp.(type) {
	case []any:
		return slices.ContainsFunc(madeUp, func(item any) bool { return isPartOf(rendered, item) })
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(madeUp)), func(entry any) bool { return isPartOf(rendered, entry) })
	case string:
		text, _ := rendered.(string)
		return madeUp != "" && strings.Contains(text, madeUp)
	}
	return false
}

// hasKey reports whether a value has a key, at any depth.
func hasKey(value any, key string) bool {
	endsInKey := func(path manifest.Path) bool { return path.LastKey() == key }
	return key != "" && slices.ContainsFunc(manifest.Path{}.Descendants(value), endsInKey)
}
