{{- define "probe.volume" -}}
{{- $claim := lookup "v1" "PersistentVolumeClaim" .Release.Namespace "data" -}}
{{- if and $claim $claim.status (index $claim.status "volumeName") -}}
{{- index $claim.status "volumeName" -}}
{{- end -}}
{{- end -}}
