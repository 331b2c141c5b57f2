package secret_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/secret"
)

func TestHide(t *testing.T) {
	texts := secret.TextsOf("Tr0ub4dor&3", "admin", "ab", "7")
	for text, want := range map[string]string{
		`Invalid value: "Tr0ub4dor&3"`:    `Invalid value: "[secret]"`,
		"in lower case, tr0ub4dor&3":      "in lower case, [secret]",
		"escaped, Tr0ub4dor%263":          "escaped, [secret]263",
		"joined, -pTr0ub4dor&3":           "joined, -p[secret]",
		`cut short, "Tr0ub4dor..."`:       `cut short, "[secret]..."`,
		"admin, and no administrator":     "[secret], and no administrator",
		`"ab" of Service/ab, and not ab.`: `"[secret]" of Service/[secret], and not ab.`,
		`ports[7] has "7", of 1.7`:        `ports[7] has "[secret]", of 1.7`,
	} {
		assert.Equal(t, want, texts.Hide(text))
	}
}

func TestScrambleChangesEveryWordAndKeepsTheForm(t *testing.T) {
	assert.Equal(t, "Aa1-b.21 x", secret.Scramble("Zz9-a.10 é"))
	assert.NotEqual(t, "!?", secret.Scramble("!?"))
}

func TestSpans(t *testing.T) {
	spans := secret.Spans("postgres://app:Zq9%2Fx@db other", secret.WordsIn("postgres app db"))
	assert.Equal(t, []string{"Zq9%2Fx", "other"}, spans)
	assert.Equal(t, "got [secret] and [secret], 7a", secret.HideAll("got 7 and !a+b!, 7a", []string{"7", "a+b"}))
}

func TestLastSearchSparesPublicText(t *testing.T) {
	set := secret.NewSet()
	set.AddValues("Tr0ub4dor&3", "administrator")
	set.AddName("acme", "acme")
	set.AddName("tenant-root", "root")
	set.AddName("in", "in")
	set.AddPublic("in")
	set.AddPublic("tenant-root")
	const message = "administrator of acme in tenant-root: VHIwdWI0ZG9yJjM="
	result := finding.Result{
		Findings: []finding.Finding{{Message: message, SelfContained: true, Unit: "Kustomization/x/acme"}, {Message: message}},
		Graph:    []finding.Node{{Name: "a/acme"}, {Name: "b/acme", Parent: "a/acme"}},
	}
	set.HideIn(&result)
	assert.Equal(t, "administrator of acme in tenant-root: [secret]", result.Findings[0].Message)
	assert.Equal(t, "Kustomization/x/[secret]", result.Findings[0].ShownUnit)
	assert.Equal(t, "administrator of [secret] in tenant-root: [secret]", result.Findings[1].Message)
	assert.Equal(t, finding.Node{Name: "b/[secret] 2", Parent: "a/[secret] 1"}, result.Graph[1])
}

func TestOnlyALongPasswordIsMaskedEverywhere(t *testing.T) {
	set := secret.NewSet()
	set.AddPassword("postgres")
	set.AddPassword("purple-otter-sings")
	assert.Equal(t, "postgres:16 -p [secret]", set.Hide("postgres:16 -p purple-otter-sings"))
}

func TestWordThatAPasswordStartsWithStaysWhole(t *testing.T) {
	set := secret.NewSet()
	set.AddPassword("clickhouse_operator_password")
	set.AddValues("prometheus2024", "Tr0ub4dor_horse")
	assert.Equal(t, `"clickhouse" "prometheus" "[secret]"`, set.Hide(`"clickhouse" "prometheus" "Tr0ub4dor"`))
}

func TestTermsInASecretFileStayWhole(t *testing.T) {
	set := secret.NewSet()
	set.AddValues("apiVersion: client.authentication.k8s.io/v1beta1", "solver=http01", "db://app:hunter2@host")
	assert.Equal(t, "apiVersion: a.io/v1beta1 http01 [secret]", set.Hide("apiVersion: a.io/v1beta1 http01 hunter2"))
}

func TestPartOfAnAddressIsNotMaskedInOtherObjects(t *testing.T) {
	set := secret.NewSet()
	set.AddName("https://example.org", "org")
	set.AddValues("Tr0ub4dor")
	assert.Equal(t, "integreatly.org [secret]", set.ForObjects()("integreatly.org Tr0ub4dor"))
	assert.Equal(t, "https://example.[secret]", set.Hide("https://example.org"))
}

func TestPasswordsOfURLsAreMasked(t *testing.T) {
	for text, want := range map[string]string{
		"https://user:word@host/a":  "https://user:[secret]@host/a",
		`"user:word@host/a.git"`:    `"user:[secret]@host/a.git"`,
		"https://token@host":        "https://[secret]@host",
		"ssh://git@host:22/a":       "ssh://git@host:22/a",
		"app:1.0@sha256:12":         "app:1.0@sha256:12",
		"https://user:${word}@host": "https://user:${word}@host",
	} {
		assert.Equal(t, want, secret.NewSet().Hide(text))
	}
}
