//go:build conformance

package conformance

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/require"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/cozystack/crdgate/internal/testkit"
)

// Some CEL libraries are not tied to a release, so each function that the linked code has is tried.
func TestEveryCELFunction(t *testing.T) {
	calls := map[string]bool{}
	linked := environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()).StoredExpressionsEnv()
	for name, function := range linked.Functions() {
		for _, overload := range function.OverloadDecls() {
			arguments := slices.Repeat([]string{"dyn(self)"}, len(overload.ArgTypes()))
			switch {
			case !unicode.IsLetter(rune(name[0])) || strings.Contains(name, "@") || name == "in":
			case overload.IsMemberFunction():
				calls[fmt.Sprintf("%s.%s(%s)", arguments[0], name, strings.Join(arguments[1:], ", "))] = true
			default:
				calls[fmt.Sprintf("%s(%s)", name, strings.Join(arguments, ", "))] = true
			}
		}
	}
	require.Greater(t, len(calls), 100)
	for _, call := range slices.Sorted(maps.Keys(calls)) {
		rule := map[string]any{"rule": "type(" + call + ") != null_type"}
		compareCRD(t, encode(t, testkit.CRD(map[string]any{"type": "string", "maxLength": 4, "x-kubernetes-validations": []any{rule}})))
	}
}

// The estimator has learnt, release by release, the sizes of more kinds of expression.
func TestCostsOfDerivedValues(t *testing.T) {
	spec := parse(t, `{type: object, properties: {
		s: {type: string, maxLength: 8}, e: {type: string, enum: [a, b]}, i: {type: integer},
		p: {x-kubernetes-int-or-string: true, maxLength: 8},
		l: {type: array, maxItems: 4, items: {type: string, maxLength: 8}},
		m: {type: object, maxProperties: 4, additionalProperties: {type: string, maxLength: 8}},
		o: {type: array, maxItems: 4, items: {type: object, properties: {s: {type: string, maxLength: 8}}}}}}`)
	var rules []string
	longPattern := "^" + strings.Repeat("[a-z]+[0-9]*", 11) + "[a-z]+$"
	for _, text := range []string{
		"self.s", "self.e", "self.p", "dyn(self.s)", "self.s + self.s", "self.i > 0 ? self.s : 'a'",
		"string(self.i)", "string(self.s)", "self.l[0]", "self.m['a']", "self.o[0].s",
		"self.?s.orValue('')", "self.m[?'a'].orValue('')", "self.s.lowerAscii()", "self.s.trim()", "self.s.substring(1)",
		"self.s.replace('a', 'b')", "self.s.split('/')[0]", "self.l.join(',')", "self.s.find('a')", "url(self.s).getHost()",
		"'%s'.format([self.s])", "[self.s][0]", "self.l.filter(x, true)[0]",
	} {
		rules = append(rules, "("+text+").matches('"+longPattern+"')")
	}
	for _, list := range []string{
		"self.l", "self.m", "self.l + self.l", "self.l.filter(x, x != '')", "self.o.map(x, x.s)", "['a', 'b']", "[self.s]",
		"self.s.split('/')", "self.?l.orValue([])", "self.i > 0 ? self.l : []", "self.s.findAll('a')",
	} {
		rules = append(rules, "("+list+").all(y, y.size() > 0)", "("+list+").all(y, y.contains(y))")
	}
	for _, rule := range rules {
		spec["x-kubernetes-validations"] = []any{map[string]any{"rule": rule}}
		compareCRD(t, encode(t, testkit.CRD(spec)))
	}
}
