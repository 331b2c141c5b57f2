apiVersion: template-field-and-cr.example.com/v1
kind: Widget
metadata:
  name: first
spec:
  size: 1
  colour: red
