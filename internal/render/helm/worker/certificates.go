package worker

import (
	"crypto"
	"crypto/ed25519"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"math/big"
	"net"
	"reflect"
	"text/template"
	"time"

	"k8s.io/client-go/util/keyutil"
)

// certificate has the fields of sprig's, whose type is not exported.
type certificate struct{ Cert, Key string }

// authority replaces sprig's functions for keys and certificates. It uses Ed25519, whose keys come from a seed and whose
// signatures are the same each time. Finding the primes of RSA keys can also take longer than all the rest of a check.
type authority struct {
	random io.Reader
	now    time.Time
}

func (a *authority) functions() template.FuncMap {
	return template.FuncMap{
		"genPrivateKey": func(string) string { return a.newKey() },
		"genCA": func(name string, days int) (certificate, error) {
			return a.issue(&x509.Certificate{IsCA: true}, name, nil, nil, days, a.newKey())
		},
		"genCAWithKey": func(name string, days int, key string) (certificate, error) {
			return a.issue(&x509.Certificate{IsCA: true}, name, nil, nil, days, key)
		},
		"genSelfSignedCert": func(name string, ips, hosts []any, days int) (certificate, error) {
			return a.issue(&x509.Certificate{}, name, ips, hosts, days, a.newKey())
		},
		"genSelfSignedCertWithKey": func(name string, ips, hosts []any, days int, key string) (certificate, error) {
			return a.issue(&x509.Certificate{}, name, ips, hosts, days, key)
		},
		// Nothing that is checked follows a chain, so these sign themselves too.
		"genSignedCert": func(name string, ips, hosts []any, days int, _ certificate) (certificate, error) {
			return a.issue(&x509.Certificate{}, name, ips, hosts, days, a.newKey())
		},
		"genSignedCertWithKey": func(name string, ips, hosts []any, days int, _ certificate, key string) (certificate, error) {
			return a.issue(&x509.Certificate{}, name, ips, hosts, days, key)
		},
		"buildCustomCert": buildCustomCert,
	}
}

func (a *authority) newKey() string {
	seed := make([]byte, ed25519.SeedSize)
	_, _ = a.random.Read(seed)                                              // It never fails.
	encoded, _ := x509.MarshalPKCS8PrivateKey(ed25519.NewKeyFromSeed(seed)) // It takes this type.
	return string(pem.EncodeToMemory(&pem.Block{Type: keyutil.PrivateKeyBlockType, Bytes: encoded}))
}

func (a *authority) issue(fields *x509.Certificate, name string, ips, hosts []any, days int, key string) (certificate, error) {
	parsed, err := keyutil.ParsePrivateKeyPEM([]byte(key))
	signer, isSigner := parsed.(crypto.Signer)
	if err != nil || !isSigner {
		return certificate{}, errors.New("parsing private key: it is no key in PEM")
	}
	fields.SerialNumber = big.NewInt(1)
	fields.Subject = pkix.Name{CommonName: name}
	fields.NotBefore, fields.NotAfter = a.now, a.now.AddDate(0, 0, days)
	fields.BasicConstraintsValid = true
	for _, ip := range ips {
		text, _ := ip.(string)
		if net.ParseIP(text) == nil {
			return certificate{}, fmt.Errorf("error parsing ip: %v", ip)
		}
		fields.IPAddresses = append(fields.IPAddresses, net.ParseIP(text))
	}
	for _, host := range hosts {
		text, isText := host.(string)
		if !isText {
			return certificate{}, fmt.Errorf("error processing alternate dns name: %v is not a string", host)
		}
		fields.DNSNames = append(fields.DNSNames, text)
	}
	signed, err := x509.CreateCertificate(a.random, fields, fields, signer.Public(), signer)
	return certificate{Cert: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})), Key: key}, err
}

// buildCustomCert leaves the checks to sprig.
func buildCustomCert(encodedCert, encodedKey string) (certificate, error) {
	arguments := []reflect.Value{reflect.ValueOf(encodedCert), reflect.ValueOf(encodedKey)}
	if err, failed := reflect.ValueOf(sprigFunctions()["buildCustomCert"]).Call(arguments)[1].Interface().(error); failed {
		return certificate{}, err
	}
	cert, _ := base64.StdEncoding.DecodeString(encodedCert) // sprig has decoded both.
	key, _ := base64.StdEncoding.DecodeString(encodedKey)
	return certificate{Cert: string(cert), Key: string(key)}, nil
}
