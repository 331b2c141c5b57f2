package main

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
)

// fieldID names a field by its OpenAPI type, less typePrefix, and its key.
type fieldID struct{ owner, key string }

const typePrefix = "io.k8s.api."

// untagged are the gated fields that have no +featureGate tag in any release.
var untagged = map[fieldID][]string{
	{"batch.v1.JobSpec", "managedBy"}:                    {"JobManagedBy"},
	{"batch.v1.JobSpec", "successPolicy"}:                {"JobSuccessPolicy"},
	{"core.v1.EphemeralContainer", "resizePolicy"}:       {"InPlacePodVerticalScaling"},
	{"core.v1.EphemeralContainer", "restartPolicyRules"}: {"ContainerRestartRules"},
	{"core.v1.Lifecycle", "stopSignal"}:                  {"ContainerStopSignals"},
	{"core.v1.PodAffinityTerm", "matchLabelKeys"}:        {"MatchLabelKeysInPodAffinity"},
	{"core.v1.PodAffinityTerm", "mismatchLabelKeys"}:     {"MatchLabelKeysInPodAffinity"},
	{"core.v1.PodResourceClaim", "source"}:               {"DynamicResourceAllocation"},
	{"core.v1.PodSpec", "hostUsers"}:                     {"UserNamespacesSupport"},
	{"core.v1.Volume", "image"}:                          {"ImageVolume"},
	{"discovery.v1.EndpointHints", "forNodes"}:           {"PreferSameTrafficDistribution"},
}

// renamedGates are the tags that name no gate.
var renamedGates = map[string]string{"PodCertificateProjection": "PodCertificateRequest"}

var (
	gateTag = regexp.MustCompile(`(?m)^\+featureGate=(\S+)`)
	jsonKey = regexp.MustCompile(`json:"(\w+)`)
)

// readFieldGates reads the +featureGate tags of the stable types in k8s.io/api.
func readFieldGates(module string) (map[fieldID][]string, error) {
	packages, err := filepath.Glob(filepath.Join(module, "*", "v[0-9]"))
	if err != nil {
		return nil, err
	}
	tagged := map[fieldID][]string{}
	for _, dir := range packages {
		files, err := parseFiles(filepath.Join(dir, "types*.go"))
		if err != nil {
			return nil, err
		}
		prefix := filepath.Base(filepath.Dir(dir)) + "." + filepath.Base(dir) + "."
		var owner string
		for _, file := range files {
			for node := range ast.Preorder(file) {
				if declaration, isType := node.(*ast.TypeSpec); isType {
					owner = prefix + declaration.Name.Name
				}
				field, isField := node.(*ast.Field)
				if !isField || field.Tag == nil {
					continue
				}
				key := jsonKey.FindStringSubmatch(field.Tag.Value)
				if tag := gateTag.FindStringSubmatch(field.Doc.Text()); tag != nil && key != nil {
					tagged[fieldID{owner, key[1]}] = strings.Split(tag[1], ",")
				}
			}
		}
	}
	return tagged, nil
}

// typeGraph is the types of all supported releases, laid over each other.
type typeGraph struct {
	// roots has the type of each stable kind, by apiVersion/kind.
	roots      map[string]string
	properties map[fieldID]*property
	declared   map[fieldID][]kube.Version
	exists     map[string][]kube.Version
	gates      map[fieldID][]string
}

func newTypeGraph(supported []*release) *typeGraph {
	graph := &typeGraph{
		roots: map[string]string{}, properties: map[fieldID]*property{}, declared: map[fieldID][]kube.Version{},
		exists: map[string][]kube.Version{}, gates: maps.Clone(untagged),
	}
	for _, release := range supported {
		maps.Copy(graph.gates, release.fieldGates)
		kinds := release.kinds()
		for name, definition := range release.openAPI.Definitions {
			owner, isAPI := strings.CutPrefix(name, typePrefix)
			if !isAPI || strings.Contains(owner, "alpha") || strings.Contains(owner, "beta") {
				continue
			}
			graph.exists[owner] = append(graph.exists[owner], release.version)
			for _, kind := range definition.Kinds {
				if _, isResource := kinds[listed{kind: kind}]; isResource {
					graph.roots[kind.GroupVersion().String()+"/"+kind.Kind] = owner
				}
			}
			for key, property := range definition.Properties {
				id := fieldID{owner, key}
				graph.properties[id] = property
				graph.declared[id] = append(graph.declared[id], release.version)
			}
		}
	}
	return graph
}

// heldType returns the type of a value, of its items or of its map values.
func (p *property) heldType() string {
	if element := cmp.Or(p.Items, p.AdditionalProperties); element != nil {
		return element.heldType()
	}
	return strings.TrimPrefix(p.Ref, "#/definitions/"+typePrefix)
}

// row returns the table entry of a field, or "" if every release that has its type stores it.
func (g *typeGraph) row(id fieldID, supported []*release) (string, error) {
	declared := g.declared[id]
	first := declared[0]
	last := declared[len(declared)-1]
	stored := first
	gateRemoved := false
	for _, tag := range g.gates[id] {
		gate := cmp.Or(renamedGates[tag], tag)
		if !slices.ContainsFunc(supported, func(r *release) bool { return r.gates[gate] != nil }) {
			// The tag outlived its gate.
			continue
		}
		for _, version := range declared {
			if !isOn(gate, version, supported) {
				stored = max(stored, version+1)
				gateRemoved = supported[len(supported)-1].gates[gate] == nil
			}
		}
	}
	switch {
	case stored == first && slices.Equal(declared, g.exists[id.owner]):
		return "", nil
	case stored > last:
		stored = 0
	case last < kube.Newest && !strings.HasSuffix(id.owner, "Status"):
		return "", fmt.Errorf("%s stores %s.%s, and the linked code has no such field", stored, id.owner, id.key)
	}
	return fmt.Sprintf("History{%d, %d, %d, %t}", first, last, stored, gateRemoved), nil
}

// routesTo returns the types that have one of some fields within them, and the fields that lead there.
func (g *typeGraph) routesTo(fields map[fieldID]string) (types map[string]bool, routes map[fieldID]string) {
	types = map[string]bool{}
	routes = map[fieldID]string{}
	for id := range fields {
		types[id.owner] = true
	}
	for known := -1; known < len(routes); {
		known = len(routes)
		for id, property := range g.properties {
			if held := property.heldType(); types[held] && !strings.HasSuffix(id.owner, "List") {
				types[id.owner] = true
				routes[id] = fmt.Sprintf("%q, %t", held, property.AdditionalProperties != nil)
			}
		}
	}
	return types, routes
}

func printFields(out *bytes.Buffer, releases []*release) error {
	supported := releases[kube.Oldest-earliest:]
	graph := newTypeGraph(supported)
	fields := map[fieldID]string{}
	for id := range graph.declared {
		row, err := graph.row(id, supported)
		if err != nil {
			return err
		}
		if row != "" {
			fields[id] = row
		}
	}
	types, routes := graph.routesTo(fields)
	out.WriteString("var kindTypes = map[string]string{\n")
	for _, kind := range slices.Sorted(maps.Keys(graph.roots)) {
		if types[graph.roots[kind]] {
			fmt.Fprintf(out, "%q: %q,\n", kind, graph.roots[kind])
		}
	}
	out.WriteString("}\n\n")
	printByField(out, "var fields = []datedField", fields)
	printByField(out, "var routes = []route", routes)
	return nil
}

func printByField(out *bytes.Buffer, declaration string, rows map[fieldID]string) {
	fmt.Fprintf(out, "%s{\n", declaration)
	ids := slices.SortedFunc(maps.Keys(rows), func(a, b fieldID) int {
		return cmp.Or(cmp.Compare(a.owner, b.owner), cmp.Compare(a.key, b.key))
	})
	for _, id := range ids {
		fmt.Fprintf(out, "{%q, %q, %s},\n", id.owner, id.key, rows[id])
	}
	out.WriteString("}\n\n")
}
