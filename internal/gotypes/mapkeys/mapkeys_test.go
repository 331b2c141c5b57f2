package mapkeys_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/gotypes/mapkeys"
	"github.com/cozystack/crdgate/internal/testkit"
)

const providers = `package p

var Table = Registry{"a": nil, string(Second): nil}

var settings = Settings{Name: "x"}

func Built() map[string]any {
	all := map[string]any{"a": map[string]int{"inner": 1}}
	all[third] = func() { other["deeper"] = 1 }
	return all
}

func Computed(name string) map[string]any { return map[string]any{"a": nil, name: nil} }
`

func TestRead(t *testing.T) {
	files := testkit.Files{"providers.go": providers, "names.go": "package p\nconst (\nSecond Name = `b`\nthird = Second\n)"}
	file := filepath.Join(files.Write(t), "providers.go")
	for _, name := range []string{"Table", "Built"} {
		keys, err := mapkeys.Read(file, name)
		require.NoError(t, err)
		assert.Equal(t, []string{"a", "b"}, keys)
	}
	for name, problem := range map[string]string{
		"Tabel": `did you mean "Table"`, "settings": "holds no map", "Computed": "the key name at line 13",
	} {
		_, err := mapkeys.Read(file, name)
		assert.ErrorContains(t, err, problem)
	}
}

func TestSplit(t *testing.T) {
	file, name, err := mapkeys.Split(`C:\src\a.go:All`)
	require.NoError(t, err)
	assert.Equal(t, []string{`C:\src\a.go`, "All"}, []string{file, name})
	for _, bad := range []string{"a.go", "a.go:", "a.txt:All", "a.go:a b"} {
		_, _, err := mapkeys.Split(bad)
		assert.ErrorContains(t, err, "FILE.go:NAME")
	}
}
