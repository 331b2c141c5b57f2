apiVersion: v1
kind: Service
metadata: {name: edge}
spec:
  type: NodePort
  externalTrafficPolicy: Local
  selector: {app: edge}
  ports:
  - {name: http, port: 80, targetPort: 8080, nodePort: 30010}
  - {name: dns, port: 53, protocol: UDP, nodePort: 30011}
---
apiVersion: v1
kind: Service
metadata: {name: web, labels: {app: web}}
spec:
  type: ClusterIP
  selector: {app: web}
  sessionAffinity: ClientIP
  sessionAffinityConfig: {clientIP: {timeoutSeconds: 600}}
  internalTrafficPolicy: Cluster
  ipFamilyPolicy: SingleStack
  ports:
  - {name: http, port: 80, targetPort: http, appProtocol: http}
  - {name: metrics, port: 9090, protocol: TCP}
---
apiVersion: v1
kind: Service
metadata: {name: db}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app: db}
  ports: [{name: sql, port: 5432}]
---
apiVersion: v1
kind: Service
metadata: {name: public}
spec:
  type: LoadBalancer
  loadBalancerClass: example.com/metal
  loadBalancerSourceRanges: [192.0.2.0/24]
  externalIPs: [198.51.100.4]
  externalTrafficPolicy: Local
  healthCheckNodePort: 30020
  selector: {app: web}
  ports: [{name: https, port: 443, targetPort: 8443, nodePort: 30021}]
---
apiVersion: v1
kind: Service
metadata: {name: mail}
spec: {type: ExternalName, externalName: mail.example.com}
