package survey

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"sigs.k8s.io/yaml"
)

// Configuration returns the text of a .crdgate.yaml that names all of the survey.
func (s Survey) Configuration() string {
	var out strings.Builder
	out.WriteString("# kubeVersion: \"1.31\"   # your oldest cluster; the default is the newest release\n")
	if len(s.Paths) > 0 {
		fmt.Fprintf(&out, "paths: %s\n", list(s.Paths))
	}
	if len(s.GoTypes) > 0 {
		fmt.Fprintf(&out, "goTypes: %s\n", list(s.GoTypes))
	}
	if len(s.Charts) > 0 {
		out.WriteString("charts:\n")
	}
	for _, entry := range s.Charts {
		fmt.Fprintf(&out, "  - path: %s\n", scalar(entry.Path))
		if len(entry.Presets) > 0 {
			fmt.Fprintf(&out, "    presets: %s\n", list(entry.Presets))
		}
	}
	if len(s.Platforms) > 0 {
		out.WriteString("platforms:\n")
	}
	for _, platform := range s.Platforms {
		fmt.Fprintf(&out, "  - entry: %s\n", scalar(platform.Entry))
	}
	return out.String()
}

func list(paths []string) string {
	items := make([]string, len(paths))
	for i, path := range paths {
		items[i] = scalar(path)
	}
	return "[" + strings.Join(items, ", ") + "]"
}

var plainPath = regexp.MustCompile(`^[\w.][\w./*-]*$`)

// scalar quotes a path that YAML would read as something else.
func scalar(path string) string {
	path = filepath.ToSlash(path)
	var read any
	if plainPath.MatchString(path) && yaml.Unmarshal([]byte(path), &read) == nil && read == path {
		return path
	}
	quoted, _ := json.Marshal(path) // A string always encodes.
	return string(quoted)
}
