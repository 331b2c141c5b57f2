apiVersion: v2
name: glob-ignored
version: 0.1.0
