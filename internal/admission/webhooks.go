package admission

import (
	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"

	"github.com/cozystack/crdgate/internal/apiserver/builtin"
	"github.com/cozystack/crdgate/internal/manifest"
)

// Call is a webhook that matches a request.
type Call struct {
	Name          string
	Configuration *manifest.Object
	IsMutating    bool
	// Service is set for one that fails closed, and is served from within the cluster.
	Service *admissionv1.ServiceReference
}

// webhook has a policy that refuses just what the webhook would be asked about. The server matches the two alike.
type webhook struct {
	call   Call
	policy *validatingPolicy
}

func webhooksOf(configuration *manifest.Object, value map[string]any) (webhooks []webhook) {
	// A mutating webhook has the same fields and defaults, and one more.
	decoded, err := builtin.Decode[admissionv1.ValidatingWebhookConfiguration](value)
	if err != nil {
		return nil
	}
	for _, each := range decoded.Webhooks {
		call := Call{Name: each.Name, Configuration: configuration, IsMutating: configuration.Kind() == mutatingWebhooks}
		if *each.FailurePolicy == admissionv1.Fail {
			call.Service = each.ClientConfig.Service
		}
		resources := &admissionv1.MatchResources{NamespaceSelector: each.NamespaceSelector, ObjectSelector: each.ObjectSelector}
		for _, rule := range each.Rules {
			resources.ResourceRules = append(resources.ResourceRules, admissionv1.NamedRuleWithOperations{RuleWithOperations: rule})
		}
		policy := &validating.Policy{Spec: admissionv1.ValidatingAdmissionPolicySpec{
			MatchConstraints: resources,
			MatchConditions:  each.MatchConditions,
			Validations:      []admissionv1.Validation{{Expression: "false"}},
		}}
		webhooks = append(webhooks, webhook{call, newValidatingPolicy(policy)})
	}
	return webhooks
}

const mutatingWebhooks = "MutatingWebhookConfiguration"

var denyAll = &validating.PolicyBinding{
	Spec: admissionv1.ValidatingAdmissionPolicyBindingSpec{ValidationActions: []admissionv1.ValidationAction{admissionv1.Deny}},
}

func (c *Chain) findCalls(view View, request Request, verdict *Verdict) {
	for _, kind := range []string{mutatingWebhooks, "ValidatingWebhookConfiguration"} {
		for _, stored := range view.Stored(kindNamed(kind), "") {
			for _, hook := range prepared(c, stored, func(value map[string]any) []webhook { return webhooksOf(stored.Written, value) }) {
				if !request.mayMatch(hook.policy.Spec.MatchConstraints) {
					continue
				}
				var trial Verdict
				hook.policy.run(view, request, denyAll, c.isKnowable(stored), &trial)
				if len(trial.Unknown) > 0 {
					hook.call.Service = nil // It may not be asked at all.
				}
				if len(trial.Denials)+len(trial.Unknown) > 0 {
					verdict.Calls = append(verdict.Calls, hook.call)
				}
			}
		}
	}
}
