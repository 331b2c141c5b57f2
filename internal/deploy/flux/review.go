package flux

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy/release"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
)

// checkAccounts reports the units that Flux applies as the default account of a lockdown, if no binding names that.
// An account that a unit names itself is likely to have got its rights outside the tree.
func (c *Controller) checkAccounts(final *cluster.Cluster) (findings []finding.Finding) {
	for kind, account := range map[schema.GroupKind]string{
		kustomizationKind: c.profile.Kustomizations.DefaultAccount, helmReleaseKind: c.profile.Releases.DefaultAccount,
	} {
		for _, unit := range final.List(kind, "") {
			spec := manifest.Spot{Object: unit.Written}.Key("spec")
			hasOwn := spec.Key("serviceAccountName").Value() != nil || spec.Key("kubeConfig").Value() != nil
			if account == "" || hasOwn || spec.Key("suspend").Value() == true || isBound(final, unit.ID.Namespace, account) {
				continue
			}
			message := fmt.Sprintf("Flux runs with --default-service-account, and no binding gives %s/%s any rights",
				unit.ID.Namespace, account)
			const hint = "set spec.serviceAccountName, or give the binding with --with if it is made outside the tree"
			found := unit.Written.Finding(rules.UnitRefused, namePath, message, hint).Because("account")
			found.Unit = unit.ID.Unit().String()
			findings = append(findings, found)
		}
	}
	return findings
}

func isBound(final *cluster.Cluster, namespace, account string) bool {
	names := append(serviceaccount.MakeGroupNames(namespace), user.AllAuthenticated, serviceaccount.MakeUsername(namespace, account))
	for _, kind := range []string{"RoleBinding", "ClusterRoleBinding"} {
		for _, binding := range final.List(schema.GroupKind{Group: "rbac.authorization.k8s.io", Kind: kind}, "") {
			isAccount := func(subject manifest.Spot) bool {
				name := subject.Key("name").Text()
				isInNamespace := cmp.Or(subject.Key("namespace").Text(), binding.ID.Namespace) == namespace
				isUnknown := binding.Written.IsMarked(manifest.Unknown, subject.Path)
				return name == account && isInNamespace || slices.Contains(names, name) || isUnknown
			}
			if slices.ContainsFunc(manifest.Spot{Object: binding.Written}.Key("subjects").Items(), isAccount) {
				return true
			}
		}
	}
	return false
}

// checkComponents reports the first object of each optional part of Flux that the tree does not install.
func (c *Controller) checkComponents(final *cluster.Cluster) (findings []finding.Finding) {
	isReported := map[string]bool{}
	for _, object := range final.All() {
		kind := object.ID.GroupKind
		if !c.setup.lacks(kind.Group) || final.CRD(kind) != nil || isReported[kind.Group] {
			continue
		}
		isReported[kind.Group] = true
		message := fmt.Sprintf("the tree installs Flux without the controllers of %s, so this %s is never applied",
			kind.Group, kind.Kind)
		const hint = "add them with flux bootstrap --components-extra, or to the components of the FluxInstance"
		found := object.Written.Finding(rules.NotProvided, manifest.Keys("kind"), message, hint).Because(kind.Group)
		found.Unit = object.Origin.Unit.String()
		findings = append(findings, found)
	}
	return findings
}

// checkSources reports the sources that never give an artifact.
func checkSources(final *cluster.Cluster) (findings []finding.Finding) {
	for _, source := range final.All() {
		if source.ID.GroupKind.Group != sourceGroup {
			continue
		}
		spec := manifest.Spot{Object: source.Written}.Key("spec")
		report := func(at manifest.Spot, message, hint string) finding.Finding {
			found := at.Object.Finding(rules.UnitRefused, at.Path, message, hint)
			found.Unit = source.ID.Unit().String()
			return found
		}
		isOCI := spec.Key("type").Text() == sourcev1.HelmRepositoryTypeOCI
		switch url, kind := spec.Key("url"), source.ID.GroupKind.Kind; {
		case hasUnknown(source.Written, spec.Path, "url", "type"):
		case kind == sourcev1.HelmRepositoryKind && isOCI != strings.HasPrefix(url.Text(), "oci://") && url.Text() != "":
			const message = "Flux takes an oci:// address only with type: oci, and no other with it, so it gets no chart here"
			findings = append(findings, report(url, message, "make the type and the address agree"))
		case kind == sourcev1.OCIRepositoryKind && strings.Contains(spec.Key("ref", "tag").Text(), "+"):
			const message = "an OCI tag cannot have a +, and Flux does not replace it"
			findings = append(findings, report(spec.Key("ref", "tag"), message, "write _ for it, as helm push does"))
		case spec.Key("suspend").Value() == true && !isOCI:
			const message = "this source is suspended, so a fresh cluster never gets its files, and a running one keeps the old ones"
			findings = append(findings, report(spec.Key("suspend"), message, "resume it").AsWarning())
		}
	}
	return findings
}

// checkNames reports the CRDs that claim each other's names. A release has done so for its own.
func checkNames(final *cluster.Cluster) (findings []finding.Finding) {
	var names rules.Names
	origins := map[string]cluster.UnitID{}
	for _, crd := range final.List(cluster.CRDKind, "") {
		if crd.Definition == nil || crd.Definition.Kind == nil || crd.IsAssumed() {
			continue
		}
		unit := crd.Origin.Unit
		origins[crd.ID.Name] = unit
		for _, found := range names.Take(crd.Written, rules.Claims(crd.Definition.CRD)) {
			// The cause is the name of the other CRD.
			if origins[found.Cause] != unit || unit != release.IDOf(unit.Namespace, unit.Name) {
				found.Unit = unit.String()
				findings = append(findings, found)
			}
		}
	}
	return findings
}
