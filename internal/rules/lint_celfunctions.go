package rules

import (
	"fmt"
	"strings"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/celsyntax"
)

// lateFunctions came with an upgrade of cel-go, in libraries that Kubernetes does not pin to a
// version, so the linked code offers them to every release. The conformance test tries all functions.
var lateFunctions = map[string]kube.Version{"first": 33, "last": 33, "unwrap": 33, "unwrapOpt": 33}

var newerCELFunctionLint = lint{
	rule: celCompileRule,
	schema: func(l linter, node schemaNode) {
		for i, rule := range node.XValidations {
			for key, expression := range map[string]string{"rule": rule.Rule, "messageExpression": rule.MessageExpression} {
				for name, since := range lateFunctions {
					if l.Version < since && strings.Contains(expression, name) && celsyntax.Calls(expression, name) {
						l.refuse(l.rule, node.path.Key(rulesKey).Index(i).Key(key),
							fmt.Sprintf("Kubernetes %s refuses this CRD, and %s is the first to accept the rule: it has no function %s", l.Version, since, name),
							fmt.Sprintf("it needs Kubernetes %s or later; rewrite the rule, or raise --kube-version", since))
					}
				}
			}
		}
	},
}
