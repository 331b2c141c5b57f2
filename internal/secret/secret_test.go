package secret_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cozystack/crdgate/internal/secret"
)

func TestHide(t *testing.T) {
	secrets := secret.NewSet()
	secrets.Add("namespace: tenant-root\npassword: Tr0ub4dor&3\nenabled: true\npin: abc\n")
	secrets.Exempt("tenant-root")

	for text, want := range map[string]string{
		`Invalid value: "Tr0ub4dor&3"`: `Invalid value: "[secret]"`,
		"in lower case, tr0ub4dor&3":   "in lower case, [secret]",
		"as base64, VHIwdWI0ZG9yJjM=":  "as base64, [secret]",
		`cut short, "Tr0ub4dor..."`:    `cut short, "[secret]..."`,
		"Secret tenant-root/login":     "Secret tenant-root/login",
		"true, and abc":                "true, and abc",
	} {
		assert.Equal(t, want, secrets.Hide(text))
	}
}
