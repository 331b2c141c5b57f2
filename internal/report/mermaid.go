package report

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/finding"
)

// writeMermaid draws a platform. An arrow leads from a unit to one that comes after it.
func writeMermaid(w io.Writer, r Report) error {
	if len(r.Graph) == 0 && len(r.Failures) == 0 {
		return errors.New("mermaid draws the units of a platform, and this run has none")
	}
	var out strings.Builder
	out.WriteString("flowchart LR\n")
	ids := map[string]string{}
	idOf := func(name string) string {
		if ids[name] == "" {
			ids[name] = fmt.Sprintf("u%d", len(ids))
			fmt.Fprintf(&out, "  %s[\"%s\"]\n", ids[name], mermaidText(name))
		}
		return ids[name]
	}
	nodes := slices.SortedFunc(slices.Values(r.Graph), func(a, b finding.Node) int { return strings.Compare(a.Name, b.Name) })
	for _, node := range nodes {
		idOf(node.Name)
	}
	edges := 0
	draw := func(from, arrow, to string) {
		fromID := idOf(from)
		fmt.Fprintf(&out, "  %s %s %s\n", fromID, arrow, ids[to])
		edges++
	}
	for _, node := range nodes {
		if node.Parent != "" {
			draw(node.Parent, "-.->", node.Name)
		}
		for _, awaited := range node.Waits {
			draw(awaited, "-->", node.Name)
		}
		for _, awaited := range node.Missing {
			draw(awaited, "==>|missing|", node.Name)
			fmt.Fprintf(&out, "  linkStyle %d stroke:red\n", edges-1)
		}
	}
	fmt.Fprintf(&out, "  %%%% %s\n", Summary(r.Result))
	_, err := io.WriteString(w, out.String())
	return err
}

// mermaidText writes all but the characters of Kubernetes names as entities, so that a name stays text.
func mermaidText(text string) string {
	var out strings.Builder
	for _, r := range text {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || strings.ContainsRune("/.-", r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return out.String()
}
