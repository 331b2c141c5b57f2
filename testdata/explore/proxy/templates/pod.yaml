apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
    - name: web
      image: web
    {{- if .Values.proxy.enabled }}
    - name: proxy
      image: proxy
      resources: {{- toYaml .Values.proxy.resources | nindent 8 }}
      {{- with .Values.proxy.args }}
      args: {{- toYaml . | indent 8 }}
      {{- end }}
    {{- end }}
