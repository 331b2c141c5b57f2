apiVersion: v2
name: keep-added
version: 0.2.0
