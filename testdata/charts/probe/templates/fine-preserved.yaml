{{- if lookup "v1" "ConfigMap" .Release.Namespace "fine-preserved" }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: fine-preserved
{{- end }}
