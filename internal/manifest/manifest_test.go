package manifest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/testkit"
)

func read(t *testing.T, text string) ([]*manifest.Object, []*manifest.Error) {
	t.Helper()
	file, err := manifest.NewFile("f", []byte(text))
	require.NoError(t, err)
	return file.Objects()
}

func TestOrdinaryFormsGiveTheSameObject(t *testing.T) {
	const clean = "kind: A\nspec:\n  size: 5\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
	require.NoError(t, err)
	for name, form := range map[string]struct{ text, position string }{
		"clean":             {clean, "3:3"},
		"CRLF":              {strings.ReplaceAll(clean, "\n", "\r\n"), "3:3"},
		"byte-order mark":   {"\ufeff" + clean, "3:3"},
		"UTF-16":            {utf16, "3:3"},
		"separator comment": {"--- # first\n" + clean, "4:3"},
		"empty documents":   {"---\n---\n# nothing\n---\n" + clean + "---\n", "7:3"},
		"document end":      {clean + "...\n", "3:3"},
		"line separator":    {"# a\u2028\n" + clean, "4:3"},
		"flow style":        {"{kind: A, spec: {size: 5}}", "1:18"},
		"JSON with tabs":    {"{\n\t\"kind\": \"A\",\n\t\"spec\": {\"size\": 5.0}\n}\n", "3:11"},
		"List":              {"kind: List\nitems:\n- kind: A\n  spec:\n    size: 5\n", "5:5"},
	} {
		t.Run(name, func(t *testing.T) {
			objects, unreadable := read(t, form.text)
			require.Empty(t, unreadable)
			require.Len(t, objects, 1)
			assert.Equal(t, map[string]any{"kind": "A", "spec": map[string]any{"size": int64(5)}}, objects[0].Value)
			found := objects[0].Finding(finding.Rule{}, manifest.Keys("spec", "size"), "", "")
			assert.Equal(t, form.position, fmt.Sprintf("%d:%d", found.Line, found.Column))
			assert.Contains(t, found.Excerpt.Marked, "size")
		})
	}
}

func TestBlockOfTextWithoutFinalNewline(t *testing.T) {
	for _, text := range []string{"a: |\n  text", "a: &anchored >\n  text"} {
		var fromKubectl map[string]any
		require.NoError(t, utilyaml.NewYAMLOrJSONDecoder(strings.NewReader(text), 4096).Decode(&fromKubectl))
		assert.Equal(t, fromKubectl, testkit.Object(t, text).Value)
	}
}

func TestJSONStreamAndTypedList(t *testing.T) {
	const list = `{"apiVersion": "g/v1", "kind": "BList", "items": [{"y": 1}]}`
	objects, unreadable := read(t, `{"kind": "A", "x": "\ud83d\ude00"}`+"\n"+list)
	require.Empty(t, unreadable)
	require.Len(t, objects, 2)
	assert.Equal(t, "g/v1, Kind=B", objects[1].GVK().String())
	assert.Equal(t, 15, objects[0].Finding(finding.Rule{}, manifest.Keys("x"), "", "").Column)
	assert.Equal(t, 2, objects[1].Finding(finding.Rule{}, manifest.Keys("y"), "", "").Line)
}

func aliasBomb(leaf string) string {
	text := "a0: &a0 " + leaf + "\n"
	for i := 1; i < 12; i++ {
		text += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	return text
}

func TestUnreadableDocuments(t *testing.T) {
	for name, test := range map[string]struct {
		text, rule string
		line       int
		says       string
	}{
		"indentation":     {"a: 1\n---\nb:\n    c: 1\n    d: 1\n  e: 2\n", "syntax", 6, "expected key"},
		"tab":             {"a:\n\tb: 1\n", "syntax", 2, "tabs"},
		"open quote":      {"a: 1\nb: 'x\nc: 1\n", "syntax", 2, "end of stream"},
		"unknown anchor":  {"a: 1\nb: *c\n", "syntax", 2, "unknown anchor"},
		"own anchor":      {"a: &a\n  b: *a\n", "syntax", 2, "contains itself"},
		"template":        {"a: 1\nb: {{ .Values.b }}\n", "syntax", 2, "render the template"},
		"after the end":   {"a: 1\n...\nb: 2\n", "syntax", 3, "ignores the rest"},
		"separator":       {"a: 1\n--- b: 2\n", "syntax", 2, "only a comment"},
		"JSON comma":      {"{\n \"a\": 1\n \"b\": 2\n}", "syntax", 3, "invalid character"},
		"infinity":        {"a: 1\nb: .inf\n", "syntax", 2, "quote it"},
		"merge conflict":  {"a: 1\n<<<<<<< HEAD\nb: 1\n", "syntax", 2, "merge conflict"},
		"deep YAML":       {"a: " + strings.Repeat("[", 513) + strings.Repeat("]", 513), "input-limit", 1, "512 levels"},
		"deep JSON":       {strings.Repeat(`{"a":`, 513) + "1" + strings.Repeat("}", 513), "input-limit", 1, "512 levels"},
		"very deep":       {strings.Repeat(`{"a":`, 100000), "input-limit", 1, "512 levels"},
		"very wide":       {"a: [" + strings.Repeat("1,", 2_000_001) + "]", "input-limit", 1, "2000000 lines and commas"},
		"very deep YAML":  {"a: " + strings.Repeat("[", 100000), "input-limit", 1, "512 levels"},
		"kubectl aliases": {strings.Join(strings.Split(aliasBomb("x"), "\n")[:6], "\n"), "input-limit", 1, "kubectl sets"},
		"no colon":        {"a: 1\nb\nc: 1\n", "syntax", 2, "expected ':'"},
		"no dash":         {"a:\n  - 1\n  b: 1\n", "syntax", 3, "expected '-'"},
		"no comma":        {"a: 1\nb: [1, 2}\n", "syntax", 2, "expected ','"},
		"no content":      {"a: 1\nb: ]\n", "syntax", 2, "expected node content"},
		"alias bomb":      {aliasBomb("x"), "input-limit", 8, "1000000 values"},
		"alias text bomb": {aliasBomb(strings.Repeat("x", 1<<20)), "input-limit", 3, "32 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			_, unreadable := read(t, test.text)
			require.Len(t, unreadable, 1)
			found := unreadable[0].Finding()
			assert.Equal(t, test.rule, found.Rule)
			assert.Equal(t, test.line, found.Line)
			assert.Contains(t, found.Message+found.Hint, test.says)
		})
	}
}

func TestMisreadings(t *testing.T) {
	for text, want := range map[string]manifest.MisreadingKind{
		"a: 1\na: 2\n":                  manifest.KeyReplaced,
		`{"a": 1, "a": 2}`:              manifest.KeyReplaced,
		"a: [x]\n'a': [x]\n":            manifest.KeyRepeated,
		"Off: 1\n":                      manifest.KeyRetyped,
		"1.10: 1\n":                     manifest.KeyRetyped,
		"a: &a {k: 1}\nk: 2\n<<: *a\n":  manifest.KeyMergedOver,
		"a: caf\xe9\n# caf\xe9 again\n": manifest.BytesLost,
	} {
		misreadings := testkit.Object(t, text).Misreadings()
		require.Len(t, misreadings, 1, text)
		assert.Equal(t, want, misreadings[0].Kind, text)
	}
	assert.Empty(t, testkit.Object(t, "a: &a {k: 1}\n<<: *a\nk: 2\n'y': 1\n8080: x\ntrue: x\n").Misreadings())
}

func TestParseFieldPath(t *testing.T) {
	value := testkit.Object(t, `{"p": {"a": {}, "a.b": [{"0": 1}], "c]": 1}}`).Value
	for field, want := range map[string]string{
		"p[a.b][0].0":  `.p["a.b"][0].0`,
		"p.a.b[0]":     `.p["a.b"][0]`,
		"p[c]]":        `.p["c]"]`,
		"p.a.x[y.z].w": `.p.a.x["y.z"].w`,
		"":             "",
	} {
		assert.Equal(t, want, manifest.ParseFieldPath(field, value).String())
	}
}

// everythingHasAPlace checks that each error, misreading and value of a text can be put on one of its lines.
func everythingHasAPlace(t *testing.T, text string) {
	objects, unreadable := read(t, text)
	var findings []finding.Finding
	for _, err := range unreadable {
		findings = append(findings, err.Finding())
	}
	for _, object := range objects {
		for _, misreading := range object.Misreadings() {
			findings = append(findings, object.MisreadingFinding(finding.Rule{}, misreading, "", ""))
		}
		for key := range object.Value {
			findings = append(findings, object.Finding(finding.Rule{}, manifest.Keys(key, "names", "kind"), "", ""))
		}
	}
	for _, found := range findings {
		require.Positive(t, found.Line, "%q", text)
		require.Positive(t, found.Column, "%q", text)
		require.LessOrEqual(t, found.Line, 2+strings.Count(text, "\n")+strings.Count(text, "\r"), "%q", text)
	}
}

func TestDamagedFilesHavePositions(t *testing.T) {
	paths := testkit.Glob(t, "testdata/crds/*")
	testkit.Seeds(t, 2000, func(t *testing.T, r *testkit.Random) {
		everythingHasAPlace(t, r.Damage(testkit.Read(t, testkit.Pick(r, paths...))))
	})
}

func FuzzRead(f *testing.F) {
	seeds := []string{
		"a: &a {y: 1}\nb:\n  <<: [*a]\n---\nkind: List\nitems: [{a: 1}]\n", `{"a": [1, {"a": 1, "a": 2}]} {}`,
	}
	for _, text := range seeds {
		f.Add(text)
	}
	f.Fuzz(everythingHasAPlace)
}
