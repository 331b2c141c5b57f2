package plain

import (
	"context"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/source"
)

// PutExisting stores the CRDs and objects that a cluster is said to have. They are taken as they are, not judged.
func PutExisting(ctx context.Context, c *cluster.Cluster, files []source.File) finding.Result {
	type existing struct {
		write cluster.Write
		err   error
	}
	read := func(object *manifest.Object, _ *source.File) (each existing, wanted bool) {
		each.write = cluster.Write{Object: object, Namespace: "default"}
		if object.IsCRD() {
			each.write.Definition, each.err = cluster.AssumeDefined(object, c.Options())
		}
		return each, true
	}
	all, result := source.Collect(ctx, source.Scan{Everything: true}, files, read)
	result.Counts = finding.Counts{}
	// CRDs come first, since they say which objects have a namespace.
	for _, each := range all {
		if each.write.Definition != nil {
			c.Put(each.write)
		}
		if each.err != nil {
			result.Fail(each.err)
		}
	}
	for _, each := range all {
		if each.write.Definition == nil {
			c.Put(each.write)
		}
	}
	return result
}
