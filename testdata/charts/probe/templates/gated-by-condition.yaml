{{- $ready := false }}
{{- with lookup "apps/v1" "Deployment" "edge" "front" }}{{ range .status.conditions }}
{{- if and (eq .type "Available") (eq .status "True") }}{{ $ready = true }}{{ end }}
{{- end }}{{ end }}
{{- if $ready }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: gated-by-condition
{{- end }}
