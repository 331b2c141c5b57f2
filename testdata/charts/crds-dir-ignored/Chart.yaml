apiVersion: v2
name: crds-dir-ignored
version: 0.1.0
