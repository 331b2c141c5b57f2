apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.com
spec:
  group: example.com
  scope: Namespaced
  names:
    kind: Widget
    plural: widgets
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: # want error cel-cost
          type: object
          properties:
            spec:
              type: object
              properties:
                list0:
                  type: array
                  items: {type: integer}
                  x-kubernetes-validations: [{rule: "self.all(n, n > 0)"}]
                list1:
                  type: array
                  items: {type: integer}
                  x-kubernetes-validations: [{rule: "self.all(n, n > 0)"}]
                list2:
                  type: array
                  items: {type: integer}
                  x-kubernetes-validations: [{rule: "self.all(n, n > 0)"}]
                list3:
                  type: array
                  items: {type: integer}
                  x-kubernetes-validations: [{rule: "self.all(n, n > 0)"}]
                list4:
                  type: array
                  items: {type: integer}
                  x-kubernetes-validations: [{rule: "self.all(n, n > 0)"}]
                list5:
                  type: array
                  items: {type: integer}
                  x-kubernetes-validations: [{rule: "self.all(n, n > 0)"}]
                list6:
                  type: array
                  items: {type: integer}
                  x-kubernetes-validations: [{rule: "self.all(n, n > 0)"}]
                list7:
                  type: array
                  items: {type: integer}
                  x-kubernetes-validations: [{rule: "self.all(n, n > 0)"}]
                list8:
                  type: array
                  items: {type: integer}
                  x-kubernetes-validations: [{rule: "self.all(n, n > 0)"}]
                list9:
                  type: array
                  items: {type: integer}
                  x-kubernetes-validations: [{rule: "self.all(n, n > 0)"}]
                list10:
                  type: array
                  items: {type: integer}
                  x-kubernetes-validations: [{rule: "self.all(n, n > 0)"}]
                list11:
                  type: array
                  items: {type: integer}
                  x-kubernetes-validations: [{rule: "self.all(n, n > 0)"}]
                list12:
                  type: array
                  items: {type: integer}
                  x-kubernetes-validations: [{rule: "self.all(n, n > 0)"}]
                list13:
                  type: array
                  items: {type: integer}
                  x-kubernetes-validations: [{rule: "self.all(n, n > 0)"}]
