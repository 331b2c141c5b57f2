package compare

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestARandomPartHidesNoOtherChangeOfItsValue(t *testing.T) {
	// Each R of a form stands for a random text.
	drawsOf := func(form string, first, second string) draws {
		return draws{strings.ReplaceAll(form, "R", first), strings.ReplaceAll(form, "R", second)}
	}
	for _, each := range []struct {
		before, after string
		isChance      bool
	}{
		{"R", "R", true},
		{"url=db://u:R@host:1", "url=db://u:R@host:1", true},
		{"fixed", "R", false},
		{"R", "fixed", false},
		{"db://u:R@host:5432", "db://u:R@host:6432", false},
		{"https://one/hook/R", "https://two/hook/R", false},
		{`{"a":"R","host":"one","b":"R"}`, `{"a":"R","host":"two","b":"R"}`, false},
		{"key: R\nport: 80\n", "key: R\n", false},
	} {
		for _, random := range [][4]string{{"aB1", "cD2", "eF3", "gH4"}, {"a1+b1==", "c2/d2/e", "f3g3h3i=", "j4+k4+l4"}} {
			before, after := drawsOf(each.before, random[0], random[1]), drawsOf(each.after, random[2], random[3])
			assert.Equal(t, each.isChance, differsByChance(before, after), "%v, %v", before, after)
		}
	}
	const pem = "-----BEGIN KEY-----\nX-----END KEY-----\n"
	of := func(body string) string { return strings.Replace(pem, "X", body, 1) }
	assert.True(t, differsByChance(draws{of("a\nb\n"), of("c\n")}, draws{of("d\n"), of("e\nf\n")}))
	assert.True(t, differsByChance(draws{int64(1), int64(2)}, draws{int64(3), int64(4)}))
}
