apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: manifestworks.work.open-cluster-management.io
  labels: {app.kubernetes.io/managed-by: berth}
spec:
  group: work.open-cluster-management.io
  scope: Namespaced
  names:
    kind: ManifestWork
    plural: manifestworks
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Applied, type: string, jsonPath: '.status.conditions[?(@.type=="Applied")].status'}
        - {name: Available, type: string, jsonPath: '.status.conditions[?(@.type=="Available")].status'}
        - {name: Age, type: date, jsonPath: '.metadata.creationTimestamp'}
      schema:
        openAPIV3Schema:
          title: berth
          description: Objects to apply to the cluster of this namespace.
          type: object
          x-kubernetes-preserve-unknown-fields: true
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                workload:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    manifests: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                deleteOption:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    propagationPolicy: {type: string, enum: [Foreground, Orphan, SelectivelyOrphan]}
                    ttlSecondsAfterFinished: {type: integer, minimum: 0}
                manifestConfigs:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required: [resourceIdentifier]
                    properties:
                      resourceIdentifier:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        required: [resource, name]
                        properties:
                          resource: {type: string}
                          name: {type: string}
                      feedbackRules:
                        type: array
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          required: [type]
                          properties:
                            type: {type: string, enum: [WellKnownStatus, JSONPaths]}
                            jsonPaths:
                              type: array
                              items:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                                required: [name, path]
                                properties:
                                  name: {type: string}
                                  path: {type: string}
                      conditionRules:
                        type: array
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          required: [type, condition]
                          properties:
                            type: {type: string, enum: [WellKnownConditions, CEL]}
                            condition: {type: string}
                      updateStrategy:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          type: {type: string, enum: [Update, CreateOnly, ServerSideApply, ReadOnly]}
                          serverSideApply:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                            properties:
                              force: {type: boolean}
                              fieldManager: {type: string}
                              ignoreFields:
                                type: array
                                items:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                  properties:
                                    condition: {type: string, enum: [OnSpokePresent, OnSpokeChange]}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
