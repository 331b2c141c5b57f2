apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web, annotations: {example.com/body-size: 8m}}
spec:
  ingressClassName: public
  defaultBackend: {service: {name: web, port: {number: 80}}}
  tls: [{hosts: [shop.example.com], secretName: web-tls}]
  rules:
  - host: shop.example.com
    http:
      paths:
      - {path: /api, pathType: Prefix, backend: {service: {name: api, port: {name: http}}}}
      - {path: /logo, pathType: Exact, backend: {resource: {apiGroup: example.com, kind: Bucket, name: assets}}}
  - host: "*.example.com"
