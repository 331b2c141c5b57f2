package rules

import (
	"strings"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/celsyntax"
	"github.com/cozystack/crdgate/internal/manifest"
)

// lateFunctions came with an upgrade of cel-go, in libraries that Kubernetes does not pin to a
// version, so the linked code offers them to every release. The conformance test tries all functions.
var lateFunctions = map[string]kube.Version{"first": 33, "last": 33, "unwrap": 33, "unwrapOpt": 33}

var newerCELFunctionLint = lint{
	rule: celCompileRule,
	schema: func(l linter, node schemaNode) {
		for i, rule := range node.XValidations {
			path := node.path.Key(rulesKey).Index(i)
			checkLateFunctions(l, path.Key("rule"), rule.Rule)
			checkLateFunctions(l, path.Key("messageExpression"), rule.MessageExpression)
		}
	},
}

func checkLateFunctions(l linter, path manifest.Path, expression string) {
	for name, since := range lateFunctions {
		if l.pass.options.Version < since && strings.Contains(expression, name) && celsyntax.Calls(expression, name) {
			message := l.pass.ruleTooNewMessage(since, "it has no function "+name)
			l.pass.refuse(l.rule, path, message, ruleTooNewHint(since), "function", name)
		}
	}
}
