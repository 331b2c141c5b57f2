{{- range (lookup "v1" "Node" "" "").items }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .metadata.name }}
{{- end }}
