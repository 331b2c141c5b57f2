{{- if .Capabilities.APIVersions.Has "route.openshift.io/v1" }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: fine-platform
{{- end }}
