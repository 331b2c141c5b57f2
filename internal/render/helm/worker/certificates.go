package worker

import (
	"reflect"
	"sync"
	"text/template"
)

// certificateFunctions replaces sprig's functions that make a certificate by their twins that take a key, and gives
// those an elliptic one. Finding the primes of RSA keys can take longer than all the rest of a check.
var certificateFunctions = sync.OnceValue(func() template.FuncMap {
	newKey := sprigFunctions()["genPrivateKey"].(func(string) string)
	functions := template.FuncMap{}
	for _, name := range []string{"genCA", "genSelfSignedCert", "genSignedCert"} {
		// Their types cannot be written out, since sprig does not export that of a certificate.
		withKey := reflect.ValueOf(sprigFunctions()[name+"WithKey"])
		functions[name] = reflect.MakeFunc(reflect.TypeOf(sprigFunctions()[name]), func(arguments []reflect.Value) []reflect.Value {
			return withKey.Call(append(arguments, reflect.ValueOf(newKey("ecdsa"))))
		}).Interface()
	}
	return functions
})
