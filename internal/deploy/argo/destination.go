package argo

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/cozystack/crdgate/internal/deploy/platform"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/suggest"
	"github.com/cozystack/crdgate/internal/workload"
)

const (
	homeName   = "in-cluster"
	homeServer = "https://kubernetes.default.svc"
	// standInPrefix starts the name of a cluster that is made up.
	standInPrefix  = "stand-in-"
	secretTypeKey  = "argocd.argoproj.io/secret-type" //nolint:gosec // It is the key of a label.
	secretTypeName = "cluster"
)

// registration is a cluster that Argo CD deploys to. Its name or its server may not be known.
type registration struct {
	name, server, project string
	labels, annotations   map[string]string
	// isRegistered is set if a Secret shows it.
	isRegistered bool
}

// registrationOf reads a cluster's Secret, unless that is encrypted.
func registrationOf(secret *manifest.Object) (_ registration, isCluster bool) {
	data := manifest.DataOf(secret.Value)
	labels := workload.Strings(manifest.Spot{Object: secret}.Key("metadata", "labels"))
	registered := registration{
		name: data["name"], server: strings.TrimRight(data["server"], "/"), project: data["project"],
		labels: labels, annotations: secret.Annotations(), isRegistered: true,
	}
	return registered, labels[secretTypeKey] == secretTypeName && strings.HasPrefix(registered.server, "http")
}

func (r registration) isHome() bool {
	return r.server == homeServer
}

func (r registration) isStandIn() bool {
	return dependsOnStandIn(r.name + r.server)
}

func dependsOnStandIn(text string) bool {
	return strings.Contains(text, standInPrefix) || strings.Contains(text, manifest.StandIn)
}

func (r registration) asDestination() platform.Destination {
	if r.isHome() {
		return platform.Destination{}
	}
	// A stand-in's server is its name with a scheme, and Applications may use either.
	name := strings.TrimPrefix(cmp.Or(r.server, r.name), "https://")
	return platform.Destination{Name: name, IsOpen: r.isStandIn()}
}

// clusterAt returns the cluster that a destination names. One that names none has a finding, and stays at home.
func (s *Setup) clusterAt(destination manifest.Spot) registration {
	name, server := destination.Key("name").Text(), strings.TrimRight(destination.Key("server").Text(), "/")
	for _, known := range s.clusters {
		if server != "" && known.server == server || server == "" && known.name == name {
			return known
		}
	}
	if server == homeServer || server == "" && (name == homeName || name == "") {
		return registration{name: homeName, server: homeServer}
	}
	return registration{name: name, server: server}
}

// checkDestination reports what keeps Argo CD from even comparing the Application.
func (a *application) checkDestination() []finding.Finding {
	at := a.spec.Key("destination")
	name, server, namespace := at.Key("name"), at.Key("server"), at.Key("namespace")
	refuse := func(at manifest.Spot, message, hint string) []finding.Finding {
		return []finding.Finding{report(at, rules.UnitRefused, message, hint)}
	}
	isMisspelt := func(written manifest.Spot, meant string) bool {
		return !a.destination.isRegistered && written.Text() != meant && suggest.IsSlip(written.Text(), meant)
	}
	switch {
	case (name.Text() == "") == (server.Text() == ""):
		return refuse(at, "a destination needs a name or a server, and cannot have both", "give it one of them")
	case isMisspelt(name, homeName):
		return refuse(name, "Argo CD has no cluster of this name", "did you mean "+homeName+"?")
	case !a.destination.isHome() && isMisspelt(server, homeServer):
		return refuse(server, "Argo CD has no cluster with this server", "did you mean "+homeServer+"?")
	case namespace.Text() == "" || isUnknown(namespace) || len(validation.IsDNS1123Label(namespace.Text())) == 0:
		return nil
	}
	hint := "use at most 63 lower-case letters, digits and dashes"
	if strings.Contains(namespace.Text(), "{{") {
		hint = "no parameter has that name; they start with a dot under goTemplate, and only there"
	}
	return refuse(namespace, fmt.Sprintf("%q cannot be the name of a namespace", namespace.Text()), hint)
}
