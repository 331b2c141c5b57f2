package builtin

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation/field"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	"k8s.io/apiserver/pkg/cel/environment"
	"k8s.io/kubernetes/pkg/apis/admissionregistration"
	admissionvalidation "k8s.io/kubernetes/pkg/apis/admissionregistration/validation"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
)

// settleMatchConditions makes upstream build its one compiler of match conditions as the newest release.
// Otherwise the first release to ask would decide for all. It must not be called inside Emulate.
var settleMatchConditions = sync.OnceFunc(func() {
	webhook := admissionregistration.ValidatingWebhook{MatchConditions: []admissionregistration.MatchCondition{{Expression: "true"}}}
	configuration := &admissionregistration.ValidatingWebhookConfiguration{}
	configuration.Webhooks = append(configuration.Webhooks, webhook)
	kube.Newest.Emulate(func() { admissionvalidation.ValidateValidatingWebhookConfiguration(configuration) })
})

// matchConditionErrors refuses the new match conditions that need a later release's CEL libraries.
func (w *write) matchConditionErrors() (errs field.ErrorList) {
	stored := matchConditionsIn(w.old)
	for _, condition := range matchConditionsIn(w.object) {
		if slices.ContainsFunc(stored, func(old matchCondition) bool { return old.expression == condition.expression }) {
			continue
		}
		// What the newest release refuses too is reported already.
		if err := condition.compile(w.endpoint.release); err != nil && condition.compile(kube.Newest) == nil {
			errs = append(errs, field.Invalid(condition.path, condition.expression, err.Error()))
		}
	}
	return errs
}

type matchCondition struct {
	path       *field.Path
	expression string
	hasParams  bool
}

func (c matchCondition) compile(release kube.Version) error {
	compiler := plugincel.NewCompiler(environment.MustBaseEnvSet(release.Compatibility()))
	variables := plugincel.OptionalVariableDeclarations{HasParams: c.hasParams, HasAuthorizer: true}
	expression := &matchconditions.MatchCondition{Expression: c.expression}
	result := compiler.CompileCELExpression(expression, variables, environment.NewExpressions)
	if result.Error != nil {
		return result.Error
	}
	return nil
}

func matchConditionsIn(holder object) (found []matchCondition) {
	add := func(parent *field.Path, conditions []admissionregistration.MatchCondition, hasParams bool) {
		for i, condition := range conditions {
			path := parent.Child("matchConditions").Index(i).Child("expression")
			found = append(found, matchCondition{path: path, expression: condition.Expression, hasParams: hasParams})
		}
	}
	switch holder := holder.(type) {
	case *admissionregistration.ValidatingWebhookConfiguration:
		for i, webhook := range holder.Webhooks {
			add(field.NewPath("webhooks").Index(i), webhook.MatchConditions, false)
		}
	case *admissionregistration.MutatingWebhookConfiguration:
		for i, webhook := range holder.Webhooks {
			add(field.NewPath("webhooks").Index(i), webhook.MatchConditions, false)
		}
	case *admissionregistration.ValidatingAdmissionPolicy:
		add(field.NewPath("spec"), holder.Spec.MatchConditions, holder.Spec.ParamKind != nil)
	case *admissionregistration.MutatingAdmissionPolicy:
		add(field.NewPath("spec"), holder.Spec.MatchConditions, holder.Spec.ParamKind != nil)
	}
	return found
}
