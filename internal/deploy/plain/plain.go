// Package plain deploys files as kubectl apply --server-side does.
package plain

import (
	"context"
	"fmt"
	"slices"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
)

// Files is the unit of a set of manifests.
type Files struct {
	Sources []source.File
	// Inputs, if set, are the paths that the user gave for Sources. Each that holds nothing is reported as skipped.
	Inputs []string
	// Required makes it a failure if Inputs, as the old side of a change, hold nothing.
	Required bool
	// Resources makes it judge more than the CRDs.
	Resources bool
	// Elsewhere are old files that were not part of the unit. A CRD that is new to it may have moved in from them.
	Elsewhere []source.File
	// Builder, if set, gives the objects that a kustomization includes.
	Builder Builder
}

// ID implements deploy.Unit.
func (Files) ID() cluster.UnitID {
	return cluster.UnitID{Kind: "files", Name: "all", ClusterScoped: true}
}

// Deploy checks each object on its own. As an upgrade, it reports only what the change brings.
func (f Files) Deploy(ctx context.Context, env deploy.Env) deploy.Outcome {
	if old := env.Cluster.Record(f.ID()); old.Revision > 0 {
		return deploy.Outcome{Result: f.upgrade(ctx, env, old)}
	}
	return deploy.Outcome{Result: f.install(ctx, env)}
}

// Seed takes the files as the old side of a change.
func (f Files) Seed(ctx context.Context, env deploy.Env) (finding.Result, error) {
	objects, result, scanned := f.collect(ctx, env)
	result.Failures = slices.Concat(scanned.Failures, result.Failures)
	env.Cluster.Remember(f.ID(), objects)
	if len(f.Inputs) > 0 {
		result.Skipped = scanned.Skipped
	}
	if f.Required && len(objects)+len(scanned.Failures) == 0 {
		const format = "found no %s in %s, the old side; pass --allow-empty if that is expected"
		result.Fail(fmt.Errorf(format, f.sought(), source.NameOf(f.Inputs[0])))
	}
	for _, unreadable := range scanned.Findings {
		unreadable.Rule = rules.UndecidedChange.Name
		unreadable.Circumstances.OldSide = true
		result.Report(unreadable.AsWarning())
	}
	return result, nil
}

// collect returns the objects as they are applied, with what their builds and the scan of the files have found.
func (f Files) collect(ctx context.Context, env deploy.Env) (objects []*manifest.Object, ofBuilds, scanned finding.Result) {
	type assumed struct {
		copies   []written
		ofBuilds finding.Result
	}
	pick := func(object *manifest.Object, file *source.File) (assumed, bool) {
		applied, ofBuilds := f.asApplied(ctx, env, object, file)
		return assumed{copies: applied, ofBuilds: ofBuilds}, isDefinition(object) || f.Resources && isObject(object, file)
	}
	picked, scanned := source.Collect(ctx, f.scan(env), f.Sources, pick)
	for _, each := range picked {
		for _, one := range each.copies {
			objects = append(objects, one.object)
		}
		ofBuilds.Add(each.ofBuilds)
	}
	return objects, ofBuilds, scanned
}

func (f Files) scan(env deploy.Env) source.Scan {
	return source.Scan{Everything: f.Resources, Reader: env.Files}
}

// isDefinition reports whether an object says what others may hold, so that a change to it can break those.
func isDefinition(object *manifest.Object) bool {
	return object.IsCRD() || object.IsApplication()
}

func readDefinitions(ctx context.Context, files []source.File) ([]*manifest.Object, finding.Result) {
	return source.Collect(ctx, source.Scan{}, files, func(object *manifest.Object, _ *source.File) (*manifest.Object, bool) {
		return object, isDefinition(object)
	})
}
