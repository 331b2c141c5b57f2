{{- $apis := .Capabilities.APIVersions }}
{{- if "monitoring.example.com/v1" | $apis.Has }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: gated-by-capability
{{- end }}
