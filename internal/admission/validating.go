package admission

import (
	"sync"

	"github.com/cozystack/crdgate/internal/rules"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/generic"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/cozystack/crdgate/internal/apiserver/builtin"
)

// validatingPolicy is compiled when a request may first match it.
type validatingPolicy struct {
	*validating.Policy
	validator func() validating.Validator
}

func newValidatingPolicy(policy *validating.Policy) *validatingPolicy {
	return &validatingPolicy{policy, sync.OnceValue(func() validating.Validator { return compileValidating(policy) })}
}

// orNil is for an object that does not decode, which has its own finding.
func orNil[T any](decoded *T, _ error) *T {
	return decoded
}

func (c *Chain) validate(view View, request Request, verdict *Verdict) {
	for _, stored := range view.Stored(kindNamed("ValidatingAdmissionPolicy"), "") {
		policy := prepared(c, stored, func(value map[string]any) *validatingPolicy {
			return newValidatingPolicy(orNil(builtin.Decode[validating.Policy](value)))
		})
		if policy.Policy == nil || !request.mayMatch(policy.Spec.MatchConstraints) {
			continue
		}
		for _, bound := range view.Stored(kindNamed("ValidatingAdmissionPolicyBinding"), "") {
			binding := prepared(c, bound, func(value map[string]any) *validating.PolicyBinding {
				return orNil(builtin.Decode[validating.PolicyBinding](value))
			})
			if binding != nil && binding.Spec.PolicyName == policy.Name {
				policy.run(view, request, binding, c.isKnowable(stored) && c.isKnowable(bound), verdict)
			}
		}
	}
}

func (p *validatingPolicy) run(view View, request Request, binding *validating.PolicyBinding, isKnown bool, verdict *Verdict) {
	name := "ValidatingAdmissionPolicy " + p.Name
	hook := validating.PolicyHook{Policy: p.Policy, Bindings: []*validating.PolicyBinding{binding}}
	hasParameters, isSecret := giveParameters(&hook, view, p.Spec.ParamKind, binding.Spec.ParamRef)
	matcher, hasLabels := newMatcher(view, request)
	if !isKnown || !hasParameters || !hasLabels {
		verdict.Unknown = append(verdict.Unknown, name)
		return
	}
	hook.Evaluator = p.validator()
	dispatcher := validating.NewDispatcher(nobody, generic.NewPolicyMatcher(matcher))
	given, err := dispatch(dispatcher, hook, request.unstructuredAttributes())
	if err != nil {
		verdict.Denials = append(verdict.Denials, rules.Decision{By: name, Message: reasonIn(err.Error()), MayQuoteSecret: isSecret})
	}
	for _, text := range given {
		verdict.Warnings = append(verdict.Warnings, rules.Decision{By: name, Message: reasonIn(text), MayQuoteSecret: isSecret})
	}
}

var baseEnvironment = sync.OnceValue(func() *environment.EnvSet {
	return environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion())
})

// compileValidating puts the parts together as compilePolicy does, which is private, in the plugin of k8s.io/apiserver v0.37.
func compileValidating(policy *validating.Policy) validating.Validator {
	spec := policy.Spec
	compiler, err := cel.NewCompositedCompiler(baseEnvironment())
	if err != nil {
		return validating.NewValidator(nil, nil, nil, nil, spec.FailurePolicy, err)
	}
	declared := cel.OptionalVariableDeclarations{HasParams: spec.ParamKind != nil, HasAuthorizer: true}
	matcher := compileShared(compiler, declared, spec.Variables, spec.MatchConditions, spec.FailurePolicy)
	var checks, messages, annotations []cel.ExpressionAccessor
	for _, each := range spec.Validations {
		checks = append(checks, &validating.ValidationCondition{Expression: each.Expression, Message: each.Message})
		var message cel.ExpressionAccessor
		if each.MessageExpression != "" {
			message = &validating.MessageExpressionCondition{MessageExpression: each.MessageExpression}
		}
		messages = append(messages, message)
	}
	for _, each := range spec.AuditAnnotations {
		annotations = append(annotations, &validating.AuditAnnotationCondition{Key: each.Key, ValueExpression: each.ValueExpression})
	}
	compile := func(expressions []cel.ExpressionAccessor) cel.ConditionEvaluator {
		return compiler.CompileCondition(expressions, declared, environment.StoredExpressions)
	}
	return validating.NewValidator(compile(checks), matcher, compile(annotations), compile(messages), spec.FailurePolicy, nil)
}

// compileShared stores a policy's variables, and returns what tests its match conditions, or nil.
func compileShared(
	compiler *cel.CompositedCompiler, declared cel.OptionalVariableDeclarations,
	variables []admissionv1.Variable, conditions []admissionv1.MatchCondition, onFailure *admissionv1.FailurePolicyType,
) matchconditions.Matcher {
	for _, each := range variables {
		variable := &validating.Variable{Name: each.Name, Expression: each.Expression}
		compiler.CompileAndStoreVariable(variable, declared, environment.StoredExpressions)
	}
	if len(conditions) == 0 {
		return nil
	}
	var tests []cel.ExpressionAccessor
	for _, each := range conditions {
		tests = append(tests, new(matchconditions.MatchCondition(each)))
	}
	compiled := compiler.CompileCondition(tests, declared, environment.StoredExpressions)
	return matchconditions.NewMatcher(compiled, onFailure, "policy", "validate", "")
}
