package explore

import (
	_ "embed"
	"strings"
	"sync"
	"unicode"

	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
)

//go:embed wellknown.yaml
var wellKnownText []byte

type wellKnownValues struct {
	Structures, Scalars, Alternatives map[string]any
}

var wellKnownTables = sync.OnceValue(func() (tables wellKnownValues) {
	var all map[string]any
	_ = utilyaml.Unmarshal(wellKnownText, &all) // A test reads it.
	tables.Structures, _ = all["structures"].(map[string]any)
	tables.Scalars, _ = all["scalars"].(map[string]any)
	tables.Alternatives, _ = all["alternatives"].(map[string]any)
	return tables
})

func wellKnownStructures() map[string]any { return wellKnownTables().Structures }
func wellKnownScalars() map[string]any    { return wellKnownTables().Scalars }

// lookUp returns the entry for the most words that a name ends with, so that podAnnotations are annotations. It may be nil.
func lookUp(table map[string]any, name string) any {
	for start, letter := range name {
		isWordStart := start == 0 || unicode.IsUpper(letter) || name[start-1] == '_'
		if value, exists := table[strings.ToLower(name[start:])]; exists && isWordStart {
			return value
		}
	}
	return nil
}
