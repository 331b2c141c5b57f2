package compare

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestARandomPartHidesNoOtherChangeOfItsValue(t *testing.T) {
	pem := func(body string) string { return "-----BEGIN KEY-----\n" + body + "-----END KEY-----\n" }
	for _, each := range []struct {
		before, after, twin any
		isChance            bool
	}{
		{"aB1", "cD2", "cE3", true},
		{int64(1), int64(2), int64(3), true},
		{"YQ==", "Yg/+", "Yw/+", true},
		{"url=db://u:aB1@host:1", "url=db://u:cD2@host:1", "url=db://u:eF3@host:1", true},
		{pem("a\nb\n"), pem("c\n"), pem("d\ne\n"), true},
		{"one", "two", "two", false},
		{nil, "cD2", "eF3", false},
		{"url=db://u:aB1@host:1", "url=db://u:cD2@host:2", "url=db://u:eF3@host:2", false},
		{"url=db://u:aB1@host:1", "url=db://v:cD2@host:1", "url=db://v:eF3@host:1", false},
		{"key: aB1\nport: 1\n", "key: cD2\nport: 2\n", "key: eF3\nport: 2\n", false},
		{"key: aB1\nport: 1\n", "key: cD2\n", "key: eF3\n", false},
		{[]any{"aB1"}, []any{"cD2", "more"}, []any{"eF3", "more"}, false},
	} {
		assert.Equal(t, each.isChance, differsByChance(each.before, each.after, each.twin), "%v", each)
	}
}
