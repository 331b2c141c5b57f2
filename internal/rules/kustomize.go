package rules

import "github.com/cozystack/crdgate/internal/finding"

// The rules about what kustomize and Flux do to files before the apply.
var (
	KustomizeBuild = finding.Rule{
		Name: "kustomize-build", Severity: finding.Error, Command: "platform",
		Summary: "A kustomization or a post-renderer does not build.",
		Reason: "Flux then applies none of it. Common causes are a missing path, a YAML file that is no object in a folder " +
			"without a kustomization, a patch without its object, and a key or an object that is there twice.",
	}
	Substitution = finding.Rule{
		Name: "substitution", Severity: finding.Error, Command: "platform",
		Summary: "Flux cannot fill in a `${variable}`.",
		Reason: "From Flux 2.9, a variable with no value and no default fails the whole Kustomization. It is a warning " +
			"if `postBuild` gives no variables at all: Flux then substitutes nothing, not even a default.",
	}
)
