apiVersion: v2
name: lookup-own-kind
version: 0.1.0
