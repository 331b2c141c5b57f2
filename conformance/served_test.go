//go:build conformance

package conformance

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"github.com/cozystack/crdgate/internal/apiserver/catalog"
)

func TestServedAPIs(t *testing.T) {
	client, err := discovery.NewDiscoveryClientForConfig(live.config)
	require.NoError(t, err)
	groups, err := client.ServerGroups()
	require.NoError(t, err)
	var served []catalog.API
	for _, group := range groups.Groups {
		// Other tests leave CRDs behind.
		if strings.Contains(group.Name, "example") || strings.Contains(group.Name, ".") && !strings.HasSuffix(group.Name, ".k8s.io") {
			continue
		}
		for _, version := range group.Versions {
			list, err := client.ServerResourcesForGroupVersion(version.GroupVersion)
			require.NoError(t, err)
			for _, resource := range list.APIResources {
				kind := schema.GroupVersionKind{Group: group.Name, Version: version.Version, Kind: resource.Kind}
				if !strings.Contains(resource.Name, "/") {
					served = append(served, catalog.API{Kind: kind, Namespaced: resource.Namespaced})
				}
			}
		}
	}
	assert.ElementsMatch(t, served, catalog.Served(live.options.Version))
}
