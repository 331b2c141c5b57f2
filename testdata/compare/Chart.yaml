# A correct chart. hack/bench plants one fault in it at a time, and asks each tool.
apiVersion: v2
name: app
version: 0.1.0
