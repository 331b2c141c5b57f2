package platform_test

import (
	"context"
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

func unitID(name string) cluster.UnitID {
	return cluster.UnitID{Kind: "Unit", Name: name, ClusterScoped: true}
}

func (f fake) ID() cluster.UnitID { return unitID(f.name) }

func (f fake) place() deploy.Placer { return deploy.At(objectOf(f.name), manifest.Keys("kind")) }

func (f fake) Ties() platform.Ties {
	ties := platform.Ties{Awaits: func(cluster.UnitID) bool { return f.waits }}
	for _, name := range f.dependsOn {
		ties.DependsOn = append(ties.DependsOn, platform.Dependency{Unit: unitID(name), Place: f.place()})
	}
	return ties
}

func (f fake) Deploy(_ context.Context, env deploy.Env) (outcome deploy.Outcome) {
	c := env.Cluster
	if f.panics {
		panic("broken")
	}
	for _, name := range f.needs {
		if c.Get(idOf(name)) == nil {
			outcome.Needs = append(outcome.Needs, deploy.Need{Object: idOf(name), Effect: f.effect, Place: f.place()})
		}
	}
	if len(outcome.Needs) > 0 && f.effect <= deploy.CannotRender {
		outcome.Gaps = []deploy.Gap{{Cause: deploy.Waiting}}
		return outcome
	}
	for _, old := range c.Record(f.ID()).Objects {
		if !slices.Contains(f.gives, old.Name()) {
			c.Delete(idOf(old.Name()))
		}
	}
	var objects []*manifest.Object
	for _, name := range f.gives {
		object := objectOf(name)
		c.Put(cluster.Write{Object: object, Origin: cluster.Origin{Unit: f.ID(), Tracked: true}})
		objects = append(objects, object)
	}
	c.Remember(f.ID(), objects)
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
	return waiter.ID().String() + " after " + awaited.ID().String()
}

func (fakes) Later(*cluster.Cluster) []platform.Unit { return nil }

func (fakes) Review(*cluster.Cluster) []finding.Finding { return nil }

func (fakes) Explains(schema.GroupKind) bool { return false }

func (fakes) Terms() platform.Terms { return platform.Terms{} }

// Bootstrap returns an entry that brings each unit which no other one does.
func (all fakes) Bootstrap(context.Context, *deploy.Env, platform.Entry) (platform.Unit, error) {
	entry := fake{name: "entry"}
	for _, unit := range all {
		if !slices.ContainsFunc(all, func(other fake) bool { return slices.Contains(other.gives, unit.name) }) {
			entry.gives = append(entry.gives, unit.name)
		}
	}
	return entry, nil
}

func (all fakes) platform() platform.Platform {
	start := cluster.New(rules.Options{Version: kube.Newest})
	return platform.Platform{Controllers: []platform.Controller{all}, Env: deploy.Env{Cluster: start}}
}

func install(t *testing.T, p platform.Platform) *platform.Installation {
	t.Helper()
	installation, err := p.Install(t.Context())
	require.NoError(t, err)
	installation.Result.Findings = finding.WithoutExplained(installation.Result.Findings)
	return installation
}

func upgrade(t *testing.T, old, current platform.Platform) finding.Result {
	t.Helper()
	upgraded, err := current.Upgrade(t.Context(), install(t, old), install(t, current))
	require.NoError(t, err)
	return upgraded.Result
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
		"a dependency":       {fakes{user(deploy.FailsPermanently, "provider"), provider}, ""},
		"through another":    {fakes{user(deploy.FailsPermanently, "b"), {name: "b", dependsOn: names{"provider"}}, provider}, ""},
		"a source":           {fakes{user(deploy.WaitsForSource), provider}, ""},
		"a race that heals":  {fakes{provider, user(deploy.FailsAndRetries)}, "Unit/user warning " + race},
		"a blocked unit":     {fakes{user(deploy.CannotRender), provider}, "Unit/user warning " + race},
		"a race that stalls": {fakes{provider, user(deploy.FailsPermanently)}, "Unit/user error " + race},
		"an awaited child": {
			fakes{user(deploy.FailsPermanently, "b"), {name: "b", gives: names{"provider"}, waits: true}, provider}, "",
		},
		"a child":      {fakes{user(deploy.FailsPermanently, "b"), parent, provider}, "Unit/user error " + race},
		"no provider":  {fakes{user(deploy.FailsAndRetries)}, "Unit/user error " + rules.NotProvided.Name},
		"no such unit": {fakes{{name: "a", dependsOn: names{"absent"}}}, "Unit/a error " + rules.UnknownDependency.Name},
		"itself":       {fakes{{name: "a", dependsOn: names{"a"}}}, "Unit/a error " + deadlock},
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
			fakes{user(deploy.FailsAndRetries), {name: "provider", gives: names{"thing"}, dependsOn: names{"user"}}},
			"Unit/user error " + deadlock,
		},
		"a second user behind the first": {
			fakes{
				provider, user(deploy.FailsAndRetries),
				{name: "b", needs: names{"thing"}, effect: deploy.FailsPermanently, dependsOn: names{"user"}},
			},
			"Unit/user warning " + race,
		},
	} {
		t.Run(name, func(t *testing.T) {
			result := install(t, test.units.platform()).Result
			assert.Empty(t, result.Failures)
			assert.Equal(t, len(test.units)+1, result.Units)
			assert.Equal(t, "["+test.want+"]", fmt.Sprint(verdicts(result)))
		})
	}
}

func TestHintEndsTheRace(t *testing.T) {
	units := fakes{{name: "user", needs: names{"thing"}, effect: deploy.FailsAndRetries}, {name: "provider", gives: names{"thing"}}}
	result := install(t, units.platform()).Result
	require.Len(t, result.Findings, 1)
	assert.Equal(t, "Unit/user after Unit/provider", result.Findings[0].Hint)
	assert.Contains(t, result.Graph, finding.Node{Name: "Unit/user", Parent: "Unit/entry", Missing: names{"Unit/provider"}})

	units[0].dependsOn = names{"provider"}
	assert.Empty(t, install(t, units.platform()).Result.Findings)
}

func TestProvision(t *testing.T) {
	p := fakes{{name: "user", needs: names{"thing"}, effect: deploy.FailsPermanently}, {name: "operator"}}.platform()
	p.Provisions = []platform.Provision{{Unit: "Unit/operator", Matches: func(deploy.Need) bool { return true }}}
	assert.Equal(t, names{"Unit/user error " + rules.UnitRace.Name}, verdicts(install(t, p).Result))

	p.Provisions[0].Unit = "Unit/absent"
	assert.Len(t, install(t, p).Result.Failures, 1)
}

func TestPanicIsAFailure(t *testing.T) {
	result := install(t, fakes{{name: "a", panics: true}, {name: "b", dependsOn: names{"a"}}}.platform()).Result
	assert.Len(t, result.Failures, 1)
	assert.Empty(t, result.Findings)
}

func TestUpgradeRemovesUnitsAtAnyDepth(t *testing.T) {
	old := fakes{{name: "stays"}, {name: "outer", gives: names{"inner"}}, {name: "inner"}}.platform()
	current := fakes{{name: "stays"}}.platform()
	removed := " error " + rules.DataDeleted.Name
	result := upgrade(t, old, current)
	assert.Equal(t, names{"Unit/outer" + removed, "Unit/inner" + removed}, verdicts(result))
	assert.Empty(t, upgrade(t, old, old).Findings)
}
