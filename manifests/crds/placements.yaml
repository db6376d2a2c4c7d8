apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: placements.cluster.open-cluster-management.io
  labels: {app.kubernetes.io/managed-by: berth}
spec:
  group: cluster.open-cluster-management.io
  scope: Namespaced
  names:
    kind: Placement
    plural: placements
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Satisfied, type: string, jsonPath: '.status.conditions[?(@.type=="PlacementSatisfied")].status'}
        - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="PlacementSatisfied")].reason'}
        - {name: Selected, type: integer, jsonPath: '.status.numberOfSelectedClusters'}
        - {name: Age, type: date, jsonPath: '.metadata.creationTimestamp'}
      schema:
        openAPIV3Schema:
          title: berth
          description: Asks the hub to choose clusters.
          type: object
          x-kubernetes-preserve-unknown-fields: true
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              default: {}
              properties:
                clusterSets: {type: array, items: {type: string}}
                numberOfClusters: {type: integer, format: int32, minimum: 0}
                predicates:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      requiredClusterSelector:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          labelSelector: &selector
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                            properties:
                              matchLabels: {type: object, additionalProperties: {type: string}}
                              matchExpressions:
                                type: array
                                items:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                  required: [key, operator]
                                  properties:
                                    key: {type: string}
                                    operator: {type: string}
                                    values: {type: array, items: {type: string}}
                          claimSelector: *selector
                tolerations:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      effect: {type: string, enum: [NoSelect, PreferNoSelect, NoSelectIfNew]}
                      tolerationSeconds: {type: integer, format: int64}
                sortBy: {type: string, enum: [ClusterName, Score], default: ClusterName}
                scoreRateLimit: {type: string, default: 1m}
                prioritizerPolicy:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    mode: {type: string, default: Additive}
                    configurations:
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        required: [scoreCoordinate]
                        properties:
                          weight: {type: integer, minimum: -10, maximum: 10, default: 1}
                          scoreCoordinate:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                            properties:
                              type: {type: string, enum: [BuiltIn, AddOn], default: BuiltIn}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
