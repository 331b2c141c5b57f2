package suggest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cozystack/crdgate/internal/suggest"
)

func TestNearest(t *testing.T) {
	candidates := []string{"type", "maxLength", "description", "default", "id"}
	for word, want := range map[string]string{
		"tpye": "type", "max_length": "maxLength", "desc": "description", "dfeaults": "default", "colour": "", "": "",
	} {
		got, _ := suggest.Nearest(word, candidates)
		assert.Equal(t, want, got, word)
	}
}

func TestArgument(t *testing.T) {
	for text, want := range map[string]string{"a/b.yaml": "a/b.yaml", "-f": "./-f", "-": "-", "it's $(x)": `'it'\''s $(x)'`} {
		assert.Equal(t, want, suggest.Argument(text))
	}
}
