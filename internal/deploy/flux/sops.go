package flux

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/secret"
)

const cipherStart = "ENC[AES256_GCM,"

var cipherText = regexp.MustCompile(`ENC\[AES256_GCM,[^\]]*\]`)

// decrypted returns an object as Flux has it after SOPS, with a stand-in for each encrypted value.
func decrypted(object *manifest.Object) *manifest.Object {
	isEncoded := func(path manifest.Path) bool { return path.InSecretData(object.Value) && path[0].Key == "data" }
	texts := map[string]string{}
	paths := object.StringsWhere(func(text string) bool { return strings.Contains(text, cipherStart) })
	if object.Value["sops"] == nil {
		paths = nil
	}
	// A secretGenerator has encoded an encrypted file, which Flux would have decrypted first.
	for key, text := range manifest.DataOf(object.Value) {
		path := manifest.Keys("data", key)
		if isEncoded(path) && strings.Contains(text, cipherStart) && object.Text("data", key) != "" {
			texts[path.String()] = text
			paths = append(paths, path)
		}
	}
	if len(paths) == 0 && object.Value["sops"] == nil {
		return object
	}
	plain := *object
	plain.Value = runtime.DeepCopyJSON(object.Value)
	plain.Marks = slices.Clone(object.Marks)
	delete(plain.Value, "sops")
	for _, path := range paths {
		if _, isLeft := path.Get(plain.Value); !isLeft {
			continue
		}
		text := standInFor(texts[path.String()])
		twin := strings.ReplaceAll(text, manifest.StandIn, secret.Scramble(manifest.StandIn))
		if isEncoded(path) {
			text, twin = base64.StdEncoding.EncodeToString([]byte(text)), base64.StdEncoding.EncodeToString([]byte(twin))
		}
		cipher, _ := path.Get(object.Value)
		path.Set(plain.Value, text)
		plain.Marks = append(plain.Marks, manifest.Mark{Path: path, Kind: manifest.Unknown, Twin: twin, Cipher: fmt.Sprint(cipher)})
	}
	return &plain
}

// standInFor keeps the keys of a file that SOPS has encrypted value by value.
func standInFor(file string) string {
	var entries map[string]any
	if yaml.Unmarshal([]byte(file), &entries) != nil || entries["sops"] == nil {
		return manifest.StandIn
	}
	delete(entries, "sops")
	if _, isBinary := entries["data"].(string); isBinary && len(entries) == 1 {
		return manifest.StandIn
	}
	text, _ := json.Marshal(entries) // It has just been decoded.
	return cipherText.ReplaceAllString(string(text), manifest.StandIn)
}

// isLeftEncrypted reports whether a Secret is marked to be applied with its cipher text.
func isLeftEncrypted(object *manifest.Object) bool {
	setting := object.Annotations()[kustomizationKind.Group+"/decrypt"]
	return object.Kind() == "Secret" && strings.EqualFold(setting, kustomizev1.DisabledValue)
}

// withoutField returns a copy of an object that lacks a field.
func withoutField(object *manifest.Object, path manifest.Path) *manifest.Object {
	changed := *object
	changed.Value = runtime.DeepCopyJSON(object.Value)
	path.Delete(changed.Value)
	return &changed
}
