apiVersion: v2
name: crds-dir-empty-file
version: 0.1.0
