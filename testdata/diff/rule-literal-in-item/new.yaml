apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.com
spec:
  group: example.com
  names:
    kind: Widget
    plural: widgets
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              doors:
                type: array
                items:
                  type: object
                  properties:
                    name:
                      type: string
                      maxLength: 63
                      minLength: 1
                      pattern: ^[a-z0-9]+$
                    port:
                      type: integer
                      minimum: 1
                      maximum: 65535
                    scheme:
                      type: string
                      maxLength: 63
                      minLength: 1
                      pattern: ^[A-Za-z0-9]+$
                    host:
                      type: string
                      maxLength: 63
                      minLength: 1
                      pattern: ^[a-z]+$
                    cert:
                      type: object
                      properties:
                        mode:
                          type: string
                          enum:
                          - Own
                          - Pass
                          default: Own
                        secrets:
                          type: array
                          items:
                            type: string
                            maxLength: 63
                          maxItems: 8
                      x-kubernetes-validations:
                      - rule: 'self.mode == ''Own'' ? size(self.secrets) > 0 : true'
                  required:
                  - name
                  - port
                  - scheme
                maxItems: 16
                minItems: 1
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-validations:
                - rule: 'self.all(d, d.scheme in [''Plain'',''Raw'',''Gram''] ? !has(d.cert) : true)'
                - rule: 'self.all(d, d.scheme in [''Raw'',''Gram''] ? !has(d.host) || d.host == '''' : true)'
                - rule: self.all(a, self.exists_one(b, a.port == b.port && a.scheme == b.scheme))
                - rule: 'self.all(d, d.scheme == ''Secure'' ? has(d.cert) && has(d.cert.mode) && d.cert.mode != '''' : true)' # want error validation-tightened
