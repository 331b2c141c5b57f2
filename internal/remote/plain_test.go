package remote

import (
	"crypto/x509"
	"net"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPlainHTTPNeedsInsecureOrLoopback(t *testing.T) {
	const elsewhere = "registry.example.com"
	refused := &net.OpError{Op: "dial"}
	assert.False(t, Chart{}.mayRetryPlain(elsewhere, http.ErrSchemeMismatch))
	assert.False(t, Chart{}.mayRetryPlain(elsewhere, refused))
	assert.True(t, Chart{}.mayRetryPlain("::1", http.ErrSchemeMismatch))
	assert.True(t, Chart{Insecure: true}.mayRetryPlain(elsewhere, http.ErrSchemeMismatch))
	assert.True(t, Chart{Insecure: true}.mayRetryPlain(elsewhere, refused))
	assert.False(t, Chart{Insecure: true}.mayRetryPlain(elsewhere, x509.UnknownAuthorityError{}))
	assert.False(t, Chart{Insecure: true}.mayRetryPlain(elsewhere, nil))
}
