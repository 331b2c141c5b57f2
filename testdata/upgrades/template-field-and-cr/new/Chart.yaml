apiVersion: v2
name: template-field-and-cr
version: 0.2.0
