package cluster

import (
	"encoding/base64"
	"fmt"
)

// Disclose is for whoever hands an object's Value to a template. If that is a Secret, its data stay out of the report.
func (c *Cluster) Disclose(object map[string]any) {
	if object["kind"] != "Secret" {
		return
	}
	data, _ := object["data"].(map[string]any)
	for _, value := range data {
		text := fmt.Sprint(value)
		if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
			text = string(decoded)
		}
		c.Options().Secrets.Add(text)
	}
}
