{{- if lookup "v1" "ConfigMap" "edge" "legacy" }}{{ fail "remove the legacy map first" }}{{ end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: unclear-refuses
