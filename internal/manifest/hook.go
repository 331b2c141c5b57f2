package manifest

import "maps"

// The annotations that make an object a hook.
const (
	ArgoHook = "argocd.argoproj.io/hook"
	HelmHook = "helm.sh/hook"
)

// WithGeneratedName returns an object that has only a generateName with that and a suffix as its name, and any other as it is.
func (o *Object) WithGeneratedName(suffix string) *Object {
	prefix := o.Text("metadata", "generateName")
	if o.Name() != "" || prefix == "" {
		return o
	}
	const longestPrefix = 58
	metadata := maps.Clone(o.Value["metadata"].(map[string]any))
	metadata["name"] = prefix[:min(len(prefix), longestPrefix)] + suffix
	named := *o
	named.Value = maps.Clone(o.Value)
	named.Value["metadata"] = metadata
	return &named
}
