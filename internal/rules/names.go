package rules

import (
	"fmt"
	"strings"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
)

var nameConflictRule = finding.Rule{
	Name: "name-conflict", Severity: finding.Error,
	Summary: "Two CRDs of one group claim the same kind, list kind, plural, singular or short name.",
	Reason:  "The server stores both, and never establishes whichever comes second.",
}

// Claim is a name that a CRD takes within its group. It keeps none of the CRD in memory.
type Claim struct {
	Name ClaimedName
	CRD  string
	Path manifest.Path
}

// ClaimedName is a key in one of a group's two name spaces: kinds, and resource names.
type ClaimedName struct {
	group, name string
	isKind      bool
}

// Claims lists the names that a defaulted CRD takes.
func Claims(crd *apiserver.CRD) []Claim {
	var claims []Claim
	names, at := crd.Spec.Names, manifest.Keys("spec", "names")
	add := func(name string, isKind bool, path manifest.Path) {
		if name != "" {
			claims = append(claims, Claim{Name: ClaimedName{crd.Spec.Group, name, isKind}, CRD: crd.Name, Path: path})
		}
	}
	add(names.Kind, true, at.Key("kind"))
	add(names.Plural, false, at.Key("plural"))
	add(names.Singular, false, at.Key("singular"))
	add(names.ListKind, true, at.Key("listKind"))
	for i, short := range names.ShortNames {
		add(short, false, at.Key("shortNames").Index(i))
	}
	return claims
}

// Names is the set of names taken so far. Its zero value is empty.
type Names struct {
	owners map[ClaimedName]owner
}

type owner struct{ crd, file string }

// Take records the claims of a CRD, and reports the first one that another CRD has.
func (n *Names) Take(crd *manifest.Object, claims []Claim) (conflicts []finding.Finding) {
	if n.owners == nil {
		n.owners = map[ClaimedName]owner{}
	}
	for _, claim := range claims {
		first, taken := n.owners[claim.Name]
		switch {
		case !taken:
			n.owners[claim.Name] = owner{claim.CRD, crd.Where()}
		case first.crd != claim.CRD && conflicts == nil:
			message := fmt.Sprintf("%s in %s also claims %q; whichever is applied second is never established",
				first.crd, first.file, claim.Name.name)
			hint := fmt.Sprintf("change the %s of one of them", strings.TrimSuffix(claim.Path.LastKey(), "s"))
			conflicts = append(conflicts, crd.Finding(nameConflictRule, claim.Path, message, hint).Because(first.crd))
		}
	}
	return conflicts
}
