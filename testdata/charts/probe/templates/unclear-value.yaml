{{- $mode := dig "data" "mode" "" (lookup "v1" "ConfigMap" "edge" "site") }}
{{- if hasPrefix "multi" $mode }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: unclear-value
{{- end }}
