apiVersion: v2
name: keep-added
version: 0.1.0
