package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-tools/pkg/genall/help"

	"github.com/cozystack/crdgate/internal/testkit"
)

var release = flag.Bool("release", false, "add what is new to the lists in testdata/released")

// surface is a set of things that users may rely on, each described in one line.
type surface map[string]bool

func (s surface) add(format string, arguments ...any) {
	s[fmt.Sprintf(format, arguments...)] = true
}

// assertKeeps fails for each line of a list in testdata/released that the surface lacks. Additions pass.
func (s surface) assertKeeps(t *testing.T, list string) {
	t.Helper()
	path := testkit.Path("testdata", "released", list)
	released := strings.FieldsFunc(testkit.Read(t, path), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range released {
		if !s[line] {
			t.Errorf("released, and now gone or changed: %s", line)
		}
	}
	if *release && !t.Failed() {
		text := strings.Join(slices.Sorted(maps.Keys(s)), "\n") + "\n"
		require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
		return
	}
	assert.NotEmpty(t, released, path)
}

// flagLine matches a flag in a help page: its shorthand, its name and the type of its value.
var flagLine = regexp.MustCompile(`(?m)^  (?:(-\w),|   ) (--[\w-]+)(?: (\w+))?`)

func (s surface) addCommand(command, helpPage string) {
	s.add("%s", command)
	for _, match := range flagLine.FindAllStringSubmatch(helpPage, -1) {
		shorthand, name, valueType := match[1], match[2], match[3]
		if valueType == "" {
			valueType = "bool"
		}
		s.add("%s %s %s", command, name, valueType)
		if shorthand != "" {
			s.add("%s %s is %s", command, shorthand, name)
		}
	}
}

func TestReleasedCommands(t *testing.T) {
	current := surface{}
	for command, page := range helpPages(t) {
		current.addCommand(command, page)
	}
	current.addCommand("crdgate-gen", run(t, "crdgate-gen", "--help"))
	var categories []help.CategoryDoc
	require.NoError(t, json.Unmarshal([]byte(run(t, "crdgate-gen", "-hhhh")), &categories))
	for _, category := range categories {
		for _, option := range category.Markers {
			current.add("crdgate-gen %s", option.Name)
			for _, field := range option.Fields {
				name := strings.TrimSuffix(option.Name+":"+field.Name, ":")
				current.add("crdgate-gen %s=%s", name, field.TypeString())
			}
		}
	}
	current.assertKeeps(t, "commands.txt")
}

func TestReleasedRules(t *testing.T) {
	var rules []struct{ Name string }
	require.NoError(t, json.Unmarshal([]byte(run(t, "crdgate", "rules", "-o", "json")), &rules))
	current := surface{}
	for _, rule := range rules {
		current.add("%s", rule.Name)
	}
	current.assertKeeps(t, "rules.txt")
}

func TestReleasedJSONKeys(t *testing.T) {
	current := surface{}
	params := scriptParams(t, "released")
	// keys NAME notes the keys in the last program's output, as those of the format NAME.
	params.Cmds["keys"] = func(ts *testscript.TestScript, _ bool, arguments []string) {
		var output any
		ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &output))
		current.addKeys(arguments[0]+" $", output)
	}
	// Scripts run in parallel, so there is only one, and a subtest waits for it.
	params.Dir = ""
	params.Files = []string{"testdata/released/json.txtar"}
	if t.Run("script", func(t *testing.T) { testscript.Run(t, params) }) {
		current.assertKeeps(t, "json-keys.txt")
	}
}

// addKeys adds the path and the type of each scalar in decoded JSON.
func (s surface) addKeys(path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, entry := range value {
			s.addKeys(path+"."+key, entry)
		}
	case []any:
		for _, element := range value {
			s.addKeys(path+"[]", element)
		}
	case string:
		s.add("%s string", path)
	case float64:
		s.add("%s number", path)
	case bool:
		s.add("%s boolean", path)
	}
}
