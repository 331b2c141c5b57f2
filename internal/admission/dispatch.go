package admission

import (
	"context"
	"errors"
	"regexp"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured/unstructuredscheme"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/policy/generic"
	"k8s.io/apiserver/pkg/admission/plugin/policy/matching"
	"k8s.io/apiserver/pkg/authorization/authorizerfactory"
	"k8s.io/apiserver/pkg/warning"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/cozystack/crdgate/internal/apiserver/builtin"
	"github.com/cozystack/crdgate/internal/manifest"
)

// nobody is asked by no policy that is run.
var nobody = authorizerfactory.NewAlwaysDenyAuthorizer()

// asksWho matches an expression whose answer turns on who applies the object, which the tree does not say.
var asksWho = regexp.MustCompile(`\buserInfo\b|\bauthorizer\b`)

// isKnowable reports whether all that a policy or a binding says and reads is known.
func (c *Chain) isKnowable(stored Stored) bool {
	if answer, isKnown := c.knowable.Load(stored.Written); isKnown {
		return answer.(bool)
	}
	isExpression := func(path manifest.Path) bool { return path.LastKey() == "expression" }
	asks := slices.ContainsFunc(stored.Written.StringsWhere(asksWho.MatchString), isExpression)
	answer := !asks && !stored.Written.IsMarked(manifest.Unknown, nil)
	c.knowable.Store(stored.Written, answer)
	return answer
}

// newMatcher knows the request's namespace. It reports whether the labels of that are known.
func newMatcher(view View, request Request) (matcher *matching.Matcher, isKnown bool) {
	namespace := &corev1.Namespace{}
	isKnown = true
	var named []Stored
	if request.Namespace != "" {
		named = view.Stored(schema.GroupKind{Kind: "Namespace"}, request.Namespace)
	}
	for _, stored := range named {
		if decoded, err := builtin.Decode[corev1.Namespace](stored.Read()); err == nil {
			namespace = decoded
			isKnown = !stored.Written.IsMarked(manifest.Unknown, manifest.Keys("metadata", "labels"))
		}
	}
	namespace.Name = request.Namespace
	if namespace.Labels == nil {
		namespace.Labels = map[string]string{corev1.LabelMetadataName: request.Namespace}
	}
	store := cache.NewIndexer(cache.MetaNamespaceKeyFunc, nil)
	_ = store.Add(namespace) // It has metadata.
	return matching.NewMatcher(corelisters.NewNamespaceLister(store), nil), isKnown
}

// parameters stands for the informer of a policy's paramKind.
type parameters struct {
	cache.SharedIndexInformer
	store cache.Indexer
}

func (p parameters) Informer() cache.SharedIndexInformer { return p }
func (parameters) HasSynced() bool                       { return true }
func (p parameters) Lister() cache.GenericLister {
	return cache.NewGenericLister(p.store, schema.GroupResource{})
}

// giveParameters reports whether they are all known, and whether any is secret.
func giveParameters[P, B runtime.Object, E generic.Evaluator](
	hook *generic.PolicyHook[P, B, E], view View, kind *admissionv1.ParamKind, ref *admissionv1.ParamRef,
) (isKnown, isSecret bool) {
	if kind == nil {
		return true, false
	}
	groupKind := schema.FromAPIVersionAndKind(kind.APIVersion, kind.Kind).GroupKind()
	isNamespaced, isKnown := view.Scope(groupKind)
	hook.ParamScope = meta.RESTScopeRoot
	if isNamespaced {
		hook.ParamScope = meta.RESTScopeNamespace
	}
	store := cache.NewIndexer(cache.MetaNamespaceKeyFunc, cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc})
	hook.ParamInformer = parameters{store: store}
	if ref == nil {
		return isKnown, false
	}
	for _, stored := range view.Stored(groupKind, ref.Namespace) {
		if ref.Name == "" || ref.Name == stored.Written.Name() {
			_ = store.Add(&unstructured.Unstructured{Object: stored.Read()}) // It has metadata.
			isKnown = isKnown && !stored.Written.IsMarked(manifest.Unknown, nil)
			isSecret = isSecret || kind.Kind == "Secret" || stored.Written.IsMarked(manifest.Secret, nil)
		}
	}
	return isKnown, isSecret
}

// interfaces work on objects as maps, in the one version that they were written in.
var interfaces = &admission.RuntimeObjectInterfaces{
	ObjectCreater:            unstructuredscheme.NewUnstructuredCreator(),
	ObjectTyper:              unstructuredscheme.NewUnstructuredObjectTyper(),
	ObjectDefaulter:          unstructuredscheme.NewUnstructuredDefaulter(),
	ObjectConvertor:          sameVersion{},
	EquivalentResourceMapper: runtime.NewEquivalentResourceRegistry(),
}

type sameVersion struct{ runtime.ObjectConvertor }

func (sameVersion) Convert(in, out, _ any) error {
	from, isFrom := in.(*unstructured.Unstructured)
	to, isTo := out.(*unstructured.Unstructured)
	if !isFrom || !isTo {
		return errors.New("the object is no map")
	}
	to.Object = from.Object
	return nil
}

type warnings []string

func (w *warnings) AddWarning(_, text string) {
	*w = append(*w, text)
}

// dispatch runs one policy with one binding, so that a denial hides no other.
func dispatch[H generic.Hook](dispatcher generic.Dispatcher[H], hook H, attributes admission.Attributes) (warnings, error) {
	var given warnings
	ctx := warning.WithWarningRecorder(context.Background(), &given)
	err := dispatcher.Dispatch(ctx, attributes, interfaces, []H{hook})
	return given, err
}

// reasonIn leaves out of the server's message the names that a finding has anyway.
func reasonIn(message string) string {
	return beforeReason.ReplaceAllString(message, "")
}

var beforeReason = regexp.MustCompile(`^(?:.*?denied request|.*?with binding '[^']*'|.*? is forbidden): `)
