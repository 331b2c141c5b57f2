package manifest

import (
	"encoding/base64"
	"fmt"
	"maps"
	"regexp"
	"strings"
	"sync"

	"github.com/cozystack/crdgate/internal/secret"
)

// DataOf returns the texts of a ConfigMap or a Secret, written or stored.
func DataOf(object map[string]any) map[string]string {
	texts := map[string]string{}
	for _, field := range []string{"data", "stringData"} {
		entries, _ := object[field].(map[string]any)
		for key, value := range entries {
			texts[key] = strings.Join(Scalars(value), "")
			// One that does not decode has a finding of its own.
			if decoded, err := base64.StdEncoding.DecodeString(texts[key]); err == nil && field == "data" && mayBeSecret(object) {
				texts[key] = string(decoded)
			}
		}
	}
	return texts
}

// WithStringDataEncoded returns a Secret whose stringData has become part of its data. It leaves the given one as it is.
func WithStringDataEncoded(object map[string]any) map[string]any {
	plain, isMap := object["stringData"].(map[string]any)
	if !isMap {
		return object
	}
	written, _ := object["data"].(map[string]any)
	data := map[string]any{}
	maps.Copy(data, written)
	for key, text := range plain {
		if text == nil {
			text = ""
		}
		data[key] = base64.StdEncoding.EncodeToString(fmt.Append(nil, text))
	}
	encoded := maps.Clone(object)
	encoded["data"] = data
	delete(encoded, "stringData")
	return encoded
}

// passwordKey matches the keys of a Secret that hold no address, name or setting.
var passwordKey = regexp.MustCompile(`(?i)(?:pass(?:word|wd|phrase)?|token|secret|key)$`)

// AddSecretsTo has a set mask the object's secrets wherever else they stand.
func (o *Object) AddSecretsTo(secrets *secret.Set) {
	isSecret := mayBeSecret(o.Value)
	var data map[string]string
	if isSecret {
		data = DataOf(o.Value)
	}
	for key, text := range data {
		if passwordKey.MatchString(key) && !strings.Contains(text, StandIn) {
			secrets.AddPassword(strings.TrimSpace(text))
		}
	}
	// Every read of a Secret comes here, and few have a term that is worth parsing their files again.
	settings := sync.OnceValue(func() map[string]bool { return settingsIn(data) })
	for _, text := range o.SecretTexts() {
		// A file of values has words such as IfNotPresent, and so has what is made of it.
		isSetting := secret.IsTerm(text) && (!isSecret || settings()[text])
		if !isSetting && !strings.Contains(text, StandIn) {
			secrets.AddValues(text)
		}
	}
}

// settingsIn returns those texts of the files of YAML or JSON that are under no password's key.
func settingsIn(files map[string]string) map[string]bool {
	settings := map[string]bool{}
	for _, file := range files {
		structured, isStructured := structureOf(file)
		if !isStructured {
			continue
		}
		for _, path := range (Path{}).Descendants(structured) {
			value, _ := path.Get(structured)
			if text, isText := value.(string); isText && !passwordKey.MatchString(path.LastKey()) {
				settings[text] = true
			}
		}
	}
	return settings
}
