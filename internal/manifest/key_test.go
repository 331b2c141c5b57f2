package manifest_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/testkit"
)

func TestStablePaths(t *testing.T) {
	stable := func(text, field string) string {
		value := testkit.Object(t, text).Value
		return manifest.ParseFieldPath(field, value).Stable(value)
	}
	assert.Equal(t, ".a[name=x].b", stable("a: [{name: w}, {name: x, b: 1}]", "a[1].b"))

	unnamed := stable("a: [{id: 1, b: {c: [x]}}]", "a[0].b.c[0]")
	assert.Equal(t, unnamed, stable("a: [{id: 0}, {id: 1, b: {c: [w, x]}}]", "a[1].b.c[1]"))
	assert.NotEqual(t, unnamed, stable("a: [{id: 2, b: {c: [x]}}]", "a[0].b.c[0]"))
	assert.NotEqual(t, unnamed, stable("a: [{id: 1, b: {c: [w]}}]", "a[0].b.c[0]"))

	assert.NotContains(t, stable("args: [hunter2]", "args[0]"), "hunter2")
	assert.Equal(t, ".stringData.a[].b", stable("{kind: Secret, stringData: {a: [{key: hunter2}]}}", "stringData.a[0].b"))
}

func TestKeysOfUnreadableDocuments(t *testing.T) {
	keyOf := func(text string) finding.Key {
		_, unreadable := read(t, text)
		require.Len(t, unreadable, 1)
		return unreadable[0].Finding().Key()
	}
	deep := "b: " + strings.Repeat("[", 513) + strings.Repeat("]", 513)
	wide := "b: [" + strings.Repeat("1,", 2_000_001) + "]"
	var seen []finding.Key
	for _, head := range []string{"kind: A\nmetadata:\n  name: a\n", "kind: A\nmetadata:\n  name: b\n"} {
		for _, mistake := range []string{"b: ]\n", "c: ]\n", deep, wide} {
			key := keyOf(head + mistake)
			assert.Equal(t, key, keyOf("# one\n# two\n"+head+mistake))
			assert.NotContains(t, seen, key)
			seen = append(seen, key)
		}
	}
	assert.NotContains(t, keyOf("stringData:\n  a: hunter2: b\nkind: Secret\n").Cause, "hunter2")
}
