package apiserver

import (
	"encoding/json"
	"errors"

	apiextensionsv1beta1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
)

// The default limits on one write.
const (
	MaxRequestBytes = 3 << 20
	MaxStoredBytes  = 3 << 19
)

// storageOverhead is what the server adds before a CRD is established: status, managed fields,
// and etcd's own envelope. It is about 1.6 KB on a real server.
const storageOverhead = 2048

// StoredCRDSize returns the size of the etcd write. The server stores a CRD as v1beta1 JSON,
// in which versions that are all alike share one schema.
func StoredCRDSize(crd *CRD, version kube.Version) (int, error) {
	internal, errs := prepareCreate(crd, version)
	if errs != nil {
		return 0, errs.ToAggregate()
	}
	var stored apiextensionsv1beta1.CustomResourceDefinition
	convert := apiextensionsv1beta1.Convert_apiextensions_CustomResourceDefinition_To_v1beta1_CustomResourceDefinition
	err := convert(internal, &stored, nil)
	text, marshalErr := json.Marshal(stored)
	return len(text) + storageOverhead, errors.Join(err, marshalErr)
}

// JSONSize returns the length of json.Marshal's output for a decoded value, without building it.
func JSONSize(value any) int {
	switch value := value.(type) {
	case string:
		return stringSize(value)
	case map[string]any:
		size := 1 + max(len(value), 1)
		for key, item := range value {
			size += stringSize(key) + 1 + JSONSize(item)
		}
		return size
	case []any:
		size := 1 + max(len(value), 1)
		for _, item := range value {
			size += JSONSize(item)
		}
		return size
	}
	return marshalledSize(value)
}

// extraBytes says how much longer each ASCII character gets in a JSON string.
var extraBytes = func() (extra [0x80]uint8) {
	for c := range extra {
		extra[c] = uint8(marshalledSize(string(rune(c))) - len(`"c"`))
	}
	return extra
}()

func stringSize(text string) int {
	size := len(text) + len(`""`)
	for _, c := range []byte(text) {
		if int(c) >= len(extraBytes) {
			return marshalledSize(text)
		}
		size += int(extraBytes[c])
	}
	return size
}

func marshalledSize(value any) int {
	text, _ := json.Marshal(value) // A decoded value always encodes.
	return len(text)
}
