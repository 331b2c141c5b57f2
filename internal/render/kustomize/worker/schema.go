package worker

import (
	"fmt"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"
)

// buildKeepingSchema gives what Flux's Build gives. That one parses Kubernetes' OpenAPI schema afresh, which is most of
// a build's time; here it is parsed again only after a kustomization has brought a schema of its own.
func buildKeepingSchema(files filesys.FileSystem, folder string) (built resmap.ResMap, err error) {
	// As in Flux, a kustomization's schema adds to the built-in one, so that must be loaded first.
	openapi.Schema()
	builtIn := openapi.GetSchemaVersion()
	defer func() {
		if openapi.GetSchemaVersion() != builtIn {
			openapi.ResetOpenAPI()
		}
	}()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("recovered from kustomize build panic: %v", cause)
		}
	}()
	options := &krusty.Options{LoadRestrictions: types.LoadRestrictionsNone, PluginConfig: types.DisabledPluginConfig()}
	return krusty.MakeKustomizer(options).Run(files, folder)
}
