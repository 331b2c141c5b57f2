package admission

import (
	"context"
	"reflect"
	"sync"

	"github.com/cozystack/crdgate/internal/rules"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating"
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating/patch"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/apiserver/builtin"
)

type mutatingPolicy struct {
	*mutating.Policy
	evaluator func() mutating.PolicyEvaluator
}

// Mutate runs the mutating policies once each. It returns what they make of the object, or nil if they leave it as it is.
func (c *Chain) Mutate(view View, request Request, kind apiserver.Kind) (mutated map[string]any, verdict Verdict) {
	original := request.Object
	for _, stored := range view.Stored(kindNamed("MutatingAdmissionPolicy"), "") {
		policy := prepared(c, stored, func(value map[string]any) *mutatingPolicy {
			decoded := orNil(builtin.Decode[mutating.Policy](value))
			return &mutatingPolicy{decoded, sync.OnceValue(func() mutating.PolicyEvaluator { return compileMutating(decoded) })}
		})
		if policy.Policy == nil || request.Kind.Group == admissionv1.GroupName || !request.mayMatch(policy.Spec.MatchConstraints) {
			continue
		}
		for _, bound := range view.Stored(kindNamed("MutatingAdmissionPolicyBinding"), "") {
			binding := prepared(c, bound, func(value map[string]any) *mutating.PolicyBinding {
				return orNil(builtin.Decode[mutating.PolicyBinding](value))
			})
			if binding == nil || binding.Spec.PolicyName != policy.Name {
				continue
			}
			hook := mutating.PolicyHook{Policy: policy.Policy, Bindings: []*mutating.PolicyBinding{binding}}
			name := "MutatingAdmissionPolicy " + policy.Name
			hasParameters, isSecret := giveParameters(&hook, view, policy.Spec.ParamKind, binding.Spec.ParamRef)
			matcher, hasLabels := newMatcher(view, request)
			if !c.isKnowable(stored) || !c.isKnowable(bound) || !hasParameters || !hasLabels {
				verdict.Unknown = append(verdict.Unknown, name)
				continue
			}
			hook.Evaluator = policy.evaluator()
			attributes := request.unstructuredAttributes()
			if _, err := dispatch(mutating.NewDispatcher(nobody, matcher, typesOf{kind}), hook, attributes); err != nil {
				verdict.Denials = append(verdict.Denials, rules.Decision{By: name, Message: reasonIn(err.Error()), MayQuoteSecret: isSecret})
				continue
			}
			result := attributes.GetObject().(*unstructured.Unstructured).Object
			mutated = result
			request.Object = func() map[string]any { return runtime.DeepCopyJSON(result) }
		}
	}
	if mutated != nil && reflect.DeepEqual(mutated, original()) {
		mutated = nil
	}
	return mutated, verdict
}

// typesOf gives the plugin the schema of one kind.
type typesOf struct {
	kind apiserver.Kind
}

func (t typesOf) GetTypeConverter(kind schema.GroupVersionKind) managedfields.TypeConverter {
	types, _ := t.kind.Types(kind.Version) // The plugin reports a nil.
	return types
}

func (typesOf) Run(context.Context) {}

// compileMutating follows the plugin's private compilePolicy.
func compileMutating(policy *mutating.Policy) mutating.PolicyEvaluator {
	spec := policy.Spec
	compiler, err := cel.NewCompositedCompiler(baseEnvironment())
	if err != nil {
		return mutating.PolicyEvaluator{Error: err}
	}
	declared := cel.OptionalVariableDeclarations{HasParams: spec.ParamKind != nil, HasAuthorizer: true}
	evaluator := mutating.PolicyEvaluator{CompositedCompiler: compiler}
	evaluator.Matcher = compileShared(compiler, declared, spec.Variables, spec.MatchConditions, spec.FailurePolicy)
	declared.HasPatchTypes = true
	compile := func(expression cel.ExpressionAccessor) cel.MutatingEvaluator {
		return compiler.CompileMutatingEvaluator(expression, declared, environment.StoredExpressions)
	}
	for _, mutation := range spec.Mutations {
		switch {
		case mutation.JSONPatch != nil:
			compiled := compile(&patch.JSONPatchCondition{Expression: mutation.JSONPatch.Expression})
			evaluator.Mutators = append(evaluator.Mutators, patch.NewJSONPatcher(compiled))
		case mutation.ApplyConfiguration != nil:
			compiled := compile(&patch.ApplyConfigurationCondition{Expression: mutation.ApplyConfiguration.Expression})
			evaluator.Mutators = append(evaluator.Mutators, patch.NewApplyConfigurationPatcher(compiled))
		}
	}
	return evaluator
}
