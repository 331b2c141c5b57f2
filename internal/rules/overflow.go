package rules

import (
	"fmt"
	"math"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
)

var overflowRule = finding.Rule{
	Name: "number-overflow", Severity: finding.Error,
	Consequence: finding.StoresOther,
	Summary:     "A number is too large for its field of a built-in object, and the server stores another.",
	Reason:      "Server-side apply keeps only the low 32 bits of such a number, without a warning.",
}

// checkOverflow compares each number at or beneath a path that needs more than 32 bits with what is stored for it.
func (p *pass) checkOverflow(path manifest.Path, value any, stored map[string]any) {
	switch value := value.(type) {
	case map[string]any:
		for key, item := range value {
			p.checkOverflow(append(path, manifest.Step{Key: key}), item, stored)
		}
	case []any:
		for i, item := range value {
			p.checkOverflow(append(path, manifest.Step{Index: i, IsIndex: true}), item, stored)
		}
	case int64:
		if value >= math.MinInt32 && value <= math.MaxInt32 {
			return
		}
		if kept, _ := path.Get(stored); kept == int64(int32(value)) {
			message := fmt.Sprintf("%d does not fit %q, so the API server stores %d", value, path.LastKey(), kept)
			if p.isSecret(path) {
				message = fmt.Sprintf("the number does not fit %q, so the API server stores another", path.LastKey())
			}
			p.report(overflowRule, path, message, fmt.Sprintf("write a number up to %d", math.MaxInt32))
		}
	}
}
