apiVersion: v2
name: keep-in-upper-case
version: 0.2.0
