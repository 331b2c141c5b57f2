package blockyaml_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/manifest/blockyaml"
	"github.com/cozystack/crdgate/internal/testkit"
)

func objectOf(t *testing.T, text string) *manifest.Object {
	file := &manifest.File{Name: "f", Text: text}
	decoded, err := file.Part(0, len(text)).Decode()
	require.Nil(t, err, "%q", text)
	return &manifest.Object{Value: decoded.Value.(map[string]any), Document: decoded}
}

func TestSamePlacesAsTheLibrary(t *testing.T) {
	// The anchor has the library read the whole text.
	const anchored = "\nlast: &anchor 1\n"
	compared := 0
	testkit.Seeds(t, 1500, func(t *testing.T, r *testkit.Random) {
		for _, text := range randomTexts(t, r) {
			text = strings.TrimSuffix(text, "\n") + "\n"
			if _, accepted := blockyaml.Decode(text); !accepted {
				continue
			}
			indexed, parsed := objectOf(t, text), objectOf(t, text+anchored)
			for _, written := range append(manifest.Path{}.Descendants(indexed.Value), nil) {
				for _, path := range []manifest.Path{written, written.Key("absent"), written.Index(9)} {
					want := parsed.Finding(finding.Rule{}, path, "", "")
					require.Equal(t, want, indexed.Finding(finding.Rule{}, path, "", ""), "%s in %q", path, text)
					compared++
				}
			}
		}
	})
	assert.Greater(t, compared, 50000, "the property says little if nearly everything is declined")
}
