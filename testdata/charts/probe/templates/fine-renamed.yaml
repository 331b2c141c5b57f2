{{- $site := lookup "v1" "ConfigMap" "edge" "site" }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ dig "data" "region" "local" $site }}-{{ randAlpha 4 | lower }}
