// Package listing writes the objects of units as YAML, for other tools to read.
package listing

import (
	"bufio"
	"encoding/base64"
	"fmt"
	"io"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/report"
	"github.com/cozystack/crdgate/internal/secret"
)

// Write prints each object as a document, beneath comments that say where it comes from. It adds their secrets to the set.
func Write(w io.Writer, units []deploy.Rendered, secrets *secret.Set) error {
	var hashes []string
	for _, unit := range units {
		for _, object := range unit.Objects {
			object.AddSecretsTo(secrets)
			if hash := object.SecretHash(); hash != "" {
				hashes = append(hashes, hash, strings.Repeat("x", len(hash))) // The name stays valid.
			}
		}
	}
	withoutHashes := strings.NewReplacer(hashes...)
	hide := secrets.ForObjects()
	hideName := secrets.ForNames()
	out := bufio.NewWriter(w)
	comment := func(label, text string) {
		if text != "" {
			fmt.Fprintf(out, "# %s: %s\n", label, report.Printable(hideName(text)))
		}
	}
	for _, unit := range units {
		if unit.IsSuspended {
			comment("Suspended", unit.Unit)
		}
		for _, object := range unit.Objects {
			text, err := yaml.Marshal(masked(object, hide))
			if err != nil {
				return fmt.Errorf("cannot write an object of %s: %w", object.FileName(), err)
			}
			fmt.Fprintln(out, "---")
			comment("Cluster", unit.Cluster)
			comment("Unit", unit.Unit)
			comment("Source", object.FileName())
			_, _ = withoutHashes.WriteString(out, string(text)) // Flush returns the error.
		}
	}
	return out.Flush()
}

func masked(object *manifest.Object, hide func(string) string) any {
	// A schema is long, and no secret gets into one unmarked.
	if object.IsCRD() && len(object.Marks) == 0 {
		return object.Value
	}
	value := manifest.WithTexts(object.MaskerOf(object.Value).Value(nil), hide)
	// A tool that reads a Secret expects base64 there.
	data, _ := manifest.Keys("data").Get(value)
	if entries, isMap := data.(map[string]any); isMap && object.Kind() == "Secret" {
		for key := range entries {
			entries[key] = base64.StdEncoding.EncodeToString([]byte(secret.Mask))
		}
	}
	return value
}
