{{- with lookup "v1" "Secret" "edge" "login" }}
{{- if index .data "tls.crt" | b64dec }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: gated-by-secret
{{- end }}
{{- end }}
