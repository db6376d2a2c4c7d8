apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: managedclusters.cluster.open-cluster-management.io
  labels: {app.kubernetes.io/managed-by: berth}
spec:
  group: cluster.open-cluster-management.io
  scope: Cluster
  names:
    kind: ManagedCluster
    plural: managedclusters
    shortNames: [mcl, mcls]
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Accepted, type: boolean, jsonPath: '.spec.hubAcceptsClient'}
        - {name: Available, type: string, jsonPath: '.status.conditions[?(@.type=="ManagedClusterConditionAvailable")].status'}
        - {name: Age, type: date, jsonPath: '.metadata.creationTimestamp'}
      schema:
        openAPIV3Schema:
          title: berth
          description: A cluster of the fleet.
          type: object
          x-kubernetes-preserve-unknown-fields: true
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                hubAcceptsClient: {type: boolean}
                leaseDurationSeconds: {type: integer, format: int32, default: 60}
                taints:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required: [key, effect]
                    properties:
                      key: {type: string, minLength: 1}
                      value: {type: string}
                      effect: {type: string, enum: [NoSelect, PreferNoSelect, NoSelectIfNew]}
                      timeAdded: {type: string, format: date-time, nullable: true}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
