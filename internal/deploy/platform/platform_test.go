package platform_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/platform"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
)

// fake is a unit whose objects are all ConfigMaps. One that has the name of a unit brings that unit.
type fake struct {
	name                    string
	dependsOn, gives, needs []string
	effect                  deploy.Effect
	waits, panics           bool
}

type names = []string

func idOf(name string) cluster.ID {
	return cluster.ID{GroupKind: schema.GroupKind{Kind: "ConfigMap"}, Namespace: "default", Name: name}
}

func objectOf(name string) *manifest.Object {
	text := fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, namespace: default}}", name)
	objects, _ := (&manifest.File{Name: name, Text: text}).Objects()
	return objects[0]
}

func (f fake) Name() string { return "Unit/" + f.name }

func (f fake) place() deploy.Placer { return deploy.At(objectOf(f.name), manifest.Keys("kind")) }

func (f fake) Ties() platform.Ties {
	ties := platform.Ties{Awaits: func(string) bool { return f.waits }}
	for _, name := range f.dependsOn {
		ties.DependsOn = append(ties.DependsOn, platform.Dependency{Unit: "Unit/" + name, Place: f.place()})
	}
	return ties
}

func (f fake) Deploy(c *cluster.Cluster) (outcome deploy.Outcome) {
	if f.panics {
		panic("broken")
	}
	for _, name := range f.needs {
		if c.Get(idOf(name)) == nil {
			outcome.Needs = append(outcome.Needs, deploy.Need{Object: idOf(name), Effect: f.effect, Place: f.place()})
		}
	}
	if len(outcome.Needs) > 0 && f.effect <= deploy.Blocks {
		outcome.Opaque = true
		return outcome
	}
	for _, old := range c.Record(f.name).Objects {
		if !slices.Contains(f.gives, old.Name()) {
			c.Delete(idOf(old.Name()))
		}
	}
	var objects []*manifest.Object
	for _, name := range f.gives {
		object := objectOf(name)
		c.Put(cluster.Write{Object: object, Origin: cluster.Origin{Unit: f.Name(), Tracked: true}})
		objects = append(objects, object)
	}
	c.Remember(f.name, objects)
	return outcome
}

func (f fake) Remove(c *cluster.Cluster) []finding.Finding {
	for _, name := range f.gives {
		c.Delete(idOf(name))
	}
	return []finding.Finding{f.place()(rules.DataDeleted, "removed", "keep it")}
}

type fakes []fake

func (all fakes) UnitOf(object *cluster.Object) platform.Unit {
	if index := slices.IndexFunc(all, func(f fake) bool { return f.name == object.ID.Name }); index >= 0 {
		return all[index]
	}
	return nil
}

func (fakes) HowToWait(waiter, awaited platform.Unit) string {
	return waiter.Name() + " after " + awaited.Name()
}

func (fakes) Later(*cluster.Cluster) []platform.Unit { return nil }

// platform has an entry that brings each unit which no other one does.
func (all fakes) platform() platform.Platform {
	entry := fake{name: "entry"}
	for _, unit := range all {
		if !slices.ContainsFunc(all, func(other fake) bool { return slices.Contains(other.gives, unit.name) }) {
			entry.gives = append(entry.gives, unit.name)
		}
	}
	start := cluster.New(rules.Options{Version: kube.Newest})
	return platform.Platform{Entry: entry, Controllers: []platform.Controller{all}, Start: start}
}

func verdicts(result finding.Result) (lines []string) {
	for _, f := range result.Findings {
		lines = append(lines, fmt.Sprintf("%s %s %s", f.Unit, f.Severity, f.Rule))
	}
	return lines
}

func TestOrder(t *testing.T) {
	provider := fake{name: "provider", gives: names{"thing"}}
	parent := fake{name: "b", gives: names{"provider"}}
	user := func(effect deploy.Effect, dependsOn ...string) fake {
		return fake{name: "user", needs: names{"thing"}, effect: effect, dependsOn: dependsOn}
	}
	race, deadlock := rules.UnitRace.Name, rules.UnitDeadlock.Name
	for name, test := range map[string]struct {
		units fakes
		want  string
	}{
		"a dependency":       {fakes{user(deploy.Stalls, "provider"), provider}, ""},
		"through another":    {fakes{user(deploy.Stalls, "b"), {name: "b", dependsOn: names{"provider"}}, provider}, ""},
		"a source":           {fakes{user(deploy.Waits), provider}, ""},
		"a race that heals":  {fakes{provider, user(deploy.Retries)}, "Unit/user warning " + race},
		"a blocked unit":     {fakes{user(deploy.Blocks), provider}, "Unit/user warning " + race},
		"a race that stalls": {fakes{provider, user(deploy.Stalls)}, "Unit/user error " + race},
		"an awaited child":   {fakes{user(deploy.Stalls, "b"), {name: "b", gives: names{"provider"}, waits: true}, provider}, ""},
		"a child":            {fakes{user(deploy.Stalls, "b"), parent, provider}, "Unit/user error " + race},
		"no provider":        {fakes{user(deploy.Retries)}, "Unit/user error " + rules.NotProvided.Name},
		"no such unit":       {fakes{{name: "a", dependsOn: names{"absent"}}}, "Unit/a error " + rules.UnknownDependency.Name},
		"itself":             {fakes{{name: "a", dependsOn: names{"a"}}}, "Unit/a error " + deadlock},
		"a cycle": {
			fakes{{name: "a", dependsOn: names{"b"}}, {name: "b", dependsOn: names{"a"}}},
			"Unit/a error " + deadlock,
		},
		"its own child": {fakes{{name: "a", dependsOn: names{"b"}, gives: names{"b"}}, {name: "b"}}, "Unit/a error " + deadlock},
		"two owners":    {fakes{provider, {name: "b", gives: names{"thing"}}}, "Unit/b warning " + rules.TwoOwners.Name},
		"a waiting parent": {
			fakes{{name: "a", gives: names{"b"}, waits: true}, {name: "b", dependsOn: names{"a"}}},
			"Unit/b error " + deadlock,
		},
		"a provider that waits for its user": {
			fakes{user(deploy.Retries), {name: "provider", gives: names{"thing"}, dependsOn: names{"user"}}},
			"Unit/user error " + deadlock,
		},
		"a second user behind the first": {
			fakes{provider, user(deploy.Retries), {name: "b", needs: names{"thing"}, effect: deploy.Stalls, dependsOn: names{"user"}}},
			"Unit/user warning " + race,
		},
	} {
		t.Run(name, func(t *testing.T) {
			result := test.units.platform().Install().Result
			assert.Empty(t, result.Failures)
			assert.Equal(t, len(test.units)+1, result.Units)
			assert.Equal(t, "["+test.want+"]", fmt.Sprint(verdicts(result)))
		})
	}
}

func TestHintEndsTheRace(t *testing.T) {
	units := fakes{{name: "user", needs: names{"thing"}, effect: deploy.Retries}, {name: "provider", gives: names{"thing"}}}
	result := units.platform().Install().Result
	require.Len(t, result.Findings, 1)
	assert.Equal(t, "Unit/user after Unit/provider", result.Findings[0].Hint)
	assert.Contains(t, result.Graph, finding.Node{Name: "Unit/user", Parent: "Unit/entry", Missing: names{"Unit/provider"}})

	units[0].dependsOn = names{"provider"}
	assert.Empty(t, units.platform().Install().Result.Findings)
}

func TestProvision(t *testing.T) {
	p := fakes{{name: "user", needs: names{"thing"}, effect: deploy.Stalls}, {name: "operator"}}.platform()
	p.Provisions = []platform.Provision{{Unit: "Unit/operator", Matches: func(deploy.Need) bool { return true }}}
	assert.Equal(t, names{"Unit/user error " + rules.UnitRace.Name}, verdicts(p.Install().Result))

	p.Provisions[0].Unit = "Unit/absent"
	assert.Len(t, p.Install().Result.Failures, 1)
}

func TestPanicIsAFailure(t *testing.T) {
	result := fakes{{name: "a", panics: true}, {name: "b", dependsOn: names{"a"}}}.platform().Install().Result
	assert.Len(t, result.Failures, 1)
	assert.Empty(t, result.Findings)
}

func TestUpgradeRemovesUnitsAtAnyDepth(t *testing.T) {
	old := fakes{{name: "stays"}, {name: "outer", gives: names{"inner"}}, {name: "inner"}}.platform()
	current := fakes{{name: "stays"}}.platform()
	removed := " error " + rules.DataDeleted.Name
	result := current.Upgrade(old.Install(), current.Install())
	assert.Equal(t, names{"Unit/outer" + removed, "Unit/inner" + removed}, verdicts(result))
	assert.Empty(t, old.Upgrade(old.Install(), old.Install()).Findings)
}
