{{- with lookup "v1" "ConfigMap" "edge" "site" }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: site-{{ .data.region }}
{{- end }}
