{{- if dig "status" "loadBalancer" "address" "" (lookup "v1" "Service" "edge" "front") }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: gated-by-dig
{{- end }}
