apiVersion: v2
name: probe
version: 0.1.0
