apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: managedclustersets.cluster.open-cluster-management.io
  labels: {app.kubernetes.io/managed-by: berth}
spec:
  group: cluster.open-cluster-management.io
  scope: Cluster
  names:
    kind: ManagedClusterSet
    plural: managedclustersets
    shortNames: [mclset, mclsets]
  versions:
    - name: v1beta2
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Empty, type: string, jsonPath: '.status.conditions[?(@.type=="ClusterSetEmpty")].status'}
        - {name: Age, type: date, jsonPath: '.metadata.creationTimestamp'}
      schema:
        openAPIV3Schema:
          title: berth
          description: A group of clusters that can be bound to namespaces.
          type: object
          x-kubernetes-preserve-unknown-fields: true
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              default: {}
              properties:
                clusterSelector:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  default: {}
                  properties:
                    selectorType:
                      type: string
                      enum: [ExclusiveClusterSetLabel, LabelSelector]
                      default: ExclusiveClusterSetLabel
                    labelSelector:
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
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
