{{- if include "probe.volume" . | trim }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: gated-by-helper
{{- end }}
