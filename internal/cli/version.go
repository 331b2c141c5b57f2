package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/buildinfo"
)

func versionText() string {
	return fmt.Sprintf("crdgate %s\nKubernetes %s (apiextensions-apiserver %s; judges as %s to %[2]s)\nHelm %[5]s\n",
		buildinfo.Version(), kube.Newest, buildinfo.Linked("k8s.io/apiextensions-apiserver"),
		kube.Oldest, buildinfo.Linked("helm.sh/helm/v4"))
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print crdgate's version, and those of the Kubernetes and Helm code in it",
		Example: "  crdgate version",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Fprint(a.stdout, versionText())
			return err
		},
	}
}
