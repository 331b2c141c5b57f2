{{- $_ := lookup "lookup-own-kind.example.com/v1" "Widget" "" "" }}
