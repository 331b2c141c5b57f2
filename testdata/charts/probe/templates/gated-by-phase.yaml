{{- $pod := lookup "v1" "Pod" "edge" "front" }}
{{- if and $pod (eq $pod.status.phase "Running") }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: gated-by-phase
{{- end }}
