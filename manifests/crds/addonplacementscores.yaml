apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: addonplacementscores.cluster.open-cluster-management.io
  labels: {app.kubernetes.io/managed-by: berth}
spec:
  group: cluster.open-cluster-management.io
  scope: Namespaced
  names:
    kind: AddOnPlacementScore
    plural: addonplacementscores
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: GPU, type: integer, jsonPath: '.status.scores[?(@.name=="gpuClusterAvailable")].value'}
        - {name: TPU, type: integer, jsonPath: '.status.scores[?(@.name=="tpuClusterAvailable")].value'}
        - {name: CPU, type: integer, jsonPath: '.status.scores[?(@.name=="cpuClusterAvailable")].value'}
        - {name: Memory, type: integer, jsonPath: '.status.scores[?(@.name=="memClusterAvailable")].value'}
        - {name: Age, type: date, jsonPath: '.metadata.creationTimestamp'}
      schema:
        openAPIV3Schema:
          title: berth
          description: An addon's scores for the cluster of this namespace.
          type: object
          x-kubernetes-preserve-unknown-fields: true
          properties:
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                validUntil: {type: string, format: date-time, nullable: true}
                scores:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required: [name, value]
                    properties:
                      name: {type: string}
                      value: {type: integer, minimum: -100, maximum: 100}
