apiVersion: v2
name: keep-in-upper-case
version: 0.1.0
