package cluster

import (
	"encoding/base64"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Disclose is for whoever hands an object's Value to a template. If that is a Secret, its data stay out of the report.
func (c *Cluster) Disclose(object map[string]any) {
	if object["kind"] != "Secret" {
		return
	}
	// Findings could not say where anything is without these.
	isNamespace := func(name string) bool {
		return c.Get(ID{GroupKind: schema.GroupKind{Kind: "Namespace"}, Name: name}) != nil
	}
	data, _ := object["data"].(map[string]any)
	for _, value := range data {
		text := fmt.Sprint(value)
		if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
			text = string(decoded)
		}
		c.Options().Secrets.Add(text, isNamespace)
	}
}
