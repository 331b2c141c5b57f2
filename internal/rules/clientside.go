package rules

import (
	"fmt"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/manifest"
)

// reportPatch reports what goes wrong in the patch of a client-side update, before the server validates anything.
func (p *pass) reportPatch(outcome apiserver.Outcome) {
	const hint = "give each item a key of its own, or apply it server-side; " +
		"two ports with one number have to be there from the start"
	if outcome.PatchError != nil {
		// The error prints the whole list, which may hold secrets.
		message := fmt.Sprintf("client-side apply cannot patch this %s: items of a list repeat a key, or lack it", p.noun)
		p.refuse(ListItem, manifest.Keys("kind"), message, hint)
	}
	for _, path := range outcome.Lost {
		const format = "the update succeeds and loses this item of %s, which a client-side patch cannot tell from another"
		p.report(DroppedKey, path, fmt.Sprintf(format, path.LastKey()), hint, "patch")
	}
}
