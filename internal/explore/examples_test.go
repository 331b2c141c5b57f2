package explore

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCommentedExamplesAreFoundInTheirUsualPlaces(t *testing.T) {
	const text = `
# The tasks. Note: each runs alone.
# tasks:
#   nightly: {hour: 2}
tasks: {}
hosts: []
# - a.example.com
# - b.example.com
# This is about the next key.
server:
  limits: {}
    ## As for any container.
    # cpu: 1
  # port: 80
  mounts: []
  # - path: <path>
`
	for _, lineEnd := range []string{"\n", "\r\n"} {
		k := &knowledge{examples: map[string]any{}, mentioned: map[string]bool{}}
		k.addExamples(nil, strings.ReplaceAll(text, "\n", lineEnd))
		for path, want := range map[string]string{
			"tasks": `{"nightly":{"hour":2}}`, "hosts": `["a.example.com","b.example.com"]`, "server.limits": `{"cpu":1}`,
			"server.port": "80", "server.mounts": "null",
		} {
			got, err := json.Marshal(k.exampleOf(strings.Split(path, ".")))
			require.NoError(t, err)
			assert.JSONEq(t, want, string(got), path)
		}
	}
}
