package argo

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/pack"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/suggest"
)

// synced is what a project is asked about.
type synced struct {
	application *application
	applied     []appliedObject
	// hadProject is set if the project was there before the sync, and mayHideProject if a part that is not known may have one.
	hadProject, mayHideProject bool
}

type appliedObject struct {
	id           cluster.ID
	isScopeKnown bool
	// isImplied is set for the Namespace of CreateNamespace, which is applied only if nothing else has made it.
	isImplied bool
	place     deploy.Placer
}

const defaultProject = "default"

func (a *application) projectID() cluster.ID {
	name := cmp.Or(a.spec.Key("project").Text(), defaultProject)
	return cluster.ID{GroupKind: projectKind, Namespace: a.controller.setup.namespace, Name: name}
}

// Review implements platform.Controller. An Application waits for its project, so it is held to the finished cluster's.
func (c *Controller) Review(final *cluster.Cluster) (findings []finding.Finding) {
	records := slices.SortedFunc(maps.Values(c.synced), func(a, b synced) int {
		return strings.Compare(a.application.id.String(), b.application.id.String())
	})
	mayBeHidden := slices.ContainsFunc(records, func(record synced) bool { return record.mayHideProject })
	for _, record := range records {
		for _, found := range record.review(final, mayBeHidden) {
			found.Unit = record.application.ID().String()
			findings = append(findings, pack.Relocated(found, record.application.chartSpot()))
		}
	}
	return findings
}

func (s synced) review(final *cluster.Cluster, mayBeHidden bool) []finding.Finding {
	a := s.application
	at, id := a.spec.Key("project"), a.projectID()
	switch stored := final.Get(id); {
	case isUnknown(at), stored == nil && id.Name == defaultProject:
		return nil
	case stored == nil:
		return []finding.Finding{a.lacksProject(final, mayBeHidden)}
	case stored.Origin.Unit == a.ID() && !s.hadProject && id.Name != defaultProject:
		message := fmt.Sprintf("only this Application applies its project %s, so it never starts", id.Name)
		return []finding.Finding{report(at, rules.UnitDeadlock, message, "move the project into the unit that brings the Application")}
	default:
		return project{name: id.Name, spec: manifest.Spot{Object: stored.Written}.Key("spec")}.check(s, final)
	}
}

func (a *application) lacksProject(final *cluster.Cluster, mayBeHidden bool) finding.Finding {
	id := a.projectID()
	message := fmt.Sprintf("there is no project %s in %s, so Argo CD does not sync this Application", id.Name, id.Namespace)
	found := report(a.spec.Key("project"), rules.NotProvided, message, "add the AppProject; "+giveWith).Because(id.String())
	for _, other := range final.List(projectKind, "") {
		switch {
		case other.ID.Name == id.Name:
			found.Hint = fmt.Sprintf("move the one in %s, since projects count only in Argo CD's own namespace", other.ID.Namespace)
			return found
		case suggest.IsSlip(id.Name, other.ID.Name):
			found.Hint = fmt.Sprintf("did you mean %q?", other.ID.Name)
		}
	}
	if mayBeHidden {
		found.Message += ", unless a unit that was not checked brings it"
		return found.AsWarning()
	}
	return found
}

// project follows pkg/apis/application/v1alpha1/app_project_types.go.
type project struct {
	name string
	spec manifest.Spot
}

func (p project) check(s synced, final *cluster.Cluster) (findings []finding.Finding) {
	if isUnknown(p.spec) {
		return nil
	}
	a := s.application
	said := map[string]bool{}
	forbid := func(place deploy.Placer, what, list string) {
		if !said[what] {
			message := fmt.Sprintf("the project %s does not permit %s, so Argo CD applies nothing of the Application", p.name, what)
			hint := fmt.Sprintf("change %s in %s", list, p.spec.Object.Where())
			findings = append(findings, place(rules.ProjectForbids, message, hint).Because(list))
		}
		said[what] = true
	}
	if own := a.id.Namespace; own != a.controller.setup.namespace && !matchesAny(p.spec.Key("sourceNamespaces").Texts(), own) {
		forbid(deploy.At(a.object, a.spec.Key("project").Path), "Applications in "+own, "sourceNamespaces")
	}
	for _, source := range sourcesOf(a.spec) {
		if url := source.Key("repoURL"); !isUnknown(url) && !p.permitsSource(url.Text(), final) {
			forbid(deploy.At(a.object, url.Path), "this repository", "sourceRepos")
		}
	}
	destination := a.spec.Key("destination")
	if !isUnknown(destination.Key("namespace")) && !p.permitsDestination(a.destination, destination.Key("namespace").Text()) {
		forbid(deploy.At(a.object, destination.Path), "this destination", "destinations")
		return findings
	}
	for _, object := range s.applied {
		id := object.id
		switch list := p.listThatForbids(id); {
		case !object.isScopeKnown || strings.Contains(id.String(), manifest.StandIn):
		case object.isImplied && a.destination.isHome() && final.Get(id) != nil && final.Get(id).Origin.Tracked:
			// Another unit makes it, and then a retry has no need to.
		case list != "":
			forbid(object.place, "the kind "+id.GroupKind.String(), list)
		case id.Namespace != "" && !p.permitsDestination(a.destination, id.Namespace):
			forbid(object.place, "objects in "+id.Namespace, "destinations")
		}
	}
	return findings
}

// allows matches a pattern that ! may turn into a denial.
func allows(pattern, text string, separators ...rune) (isMatch, isDenied bool) {
	if denied, isDenial := strings.CutPrefix(pattern, "!"); isDenial {
		isDenied = matches(denied, text, separators...)
		return !isDenied, isDenied
	}
	return pattern == "*" || matches(pattern, text, separators...), false
}

var scpForm = regexp.MustCompile(`^(!?[^/@]+@[^/:]+):`)

// normalizeURL leaves out less than resolver.Address does: the scheme counts here.
func normalizeURL(url string) string {
	url = strings.TrimSuffix(strings.ToLower(strings.TrimSpace(url)), ".git")
	return strings.Replace(scpForm.ReplaceAllString(url, "$1/"), "ssh://", "", 1)
}

func (p project) permitsSource(url string, final *cluster.Cluster) (isPermitted bool) {
	patterns := p.spec.Key("sourceRepos").Texts()
	// A repository's Secret may give it to a project.
	for _, secret := range final.List(schema.GroupKind{Kind: "Secret"}, p.spec.Object.Text("metadata", "namespace")) {
		if data := manifest.DataOf(secret.Written.Value); data["project"] == p.name && data["url"] != "" {
			patterns = append(patterns, data["url"])
		}
	}
	for _, pattern := range patterns {
		isMatch, isDenied := allows(normalizeURL(pattern), normalizeURL(url), '/')
		if isDenied {
			return false
		}
		isPermitted = isPermitted || isMatch
	}
	return isPermitted
}

func (p project) permitsDestination(to registration, namespace string) bool {
	isPermitted := to.project == p.name
	for _, item := range p.spec.Key("destinations").Items() {
		isName, isNameDenied := allowsKnown(item.Key("name").Text(), to.name, to)
		isServer, isServerDenied := allowsKnown(item.Key("server").Text(), to.server, to)
		isNamespace, isNamespaceDenied := allows(item.Key("namespace").Text(), namespace)
		switch {
		case (isName || isServer) && isNamespace:
			isPermitted = true
		case isNameDenied, isServerDenied && isNamespace, isNamespaceDenied && isServer:
			return false
		}
	}
	return isPermitted
}

// allowsKnown gives a cluster the benefit of the doubt where its name or its server is not known.
func allowsKnown(pattern, text string, to registration) (isMatch, isDenied bool) {
	if text == "" || to.isStandIn() {
		return pattern != "", false
	}
	return allows(pattern, text)
}

// listThatForbids returns "" for a kind that is permitted.
func (p project) listThatForbids(id cluster.ID) string {
	isListed := func(list string) bool {
		return slices.ContainsFunc(p.spec.Key(list).Items(), func(item manifest.Spot) bool {
			isKind := matches(item.Key("group").Text(), id.GroupKind.Group) && matches(item.Key("kind").Text(), id.GroupKind.Kind)
			return isKind && matches(cmp.Or(item.Key("name").Text(), "*"), id.Name)
		})
	}
	permitted, denied := "clusterResourceWhitelist", "clusterResourceBlacklist"
	if id.Namespace != "" {
		permitted, denied = "namespaceResourceWhitelist", "namespaceResourceBlacklist"
	}
	switch isOpen := id.Namespace != "" && p.spec.Key(permitted).Value() == nil; {
	case !isOpen && !isListed(permitted):
		return permitted
	case isListed(denied):
		return denied
	}
	return ""
}
