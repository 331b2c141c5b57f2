{{- if .Capabilities.APIVersions.Has "policy/v1beta1/PodSecurityPolicy" }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: fine-removed-api
{{- end }}
