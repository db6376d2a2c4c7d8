# For a managed cluster. Use `kubectl create`, which leaves a definition from a klusterlet alone.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterclaims.cluster.open-cluster-management.io
  labels: {app.kubernetes.io/managed-by: berth}
spec:
  group: cluster.open-cluster-management.io
  scope: Cluster
  names:
    kind: ClusterClaim
    plural: clusterclaims
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Value, type: string, jsonPath: '.spec.value'}
      schema:
        openAPIV3Schema:
          title: berth
          description: A fact about this cluster, which Placements on the hub can select by.
          type: object
          x-kubernetes-preserve-unknown-fields: true
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                value: {type: string, minLength: 1, maxLength: 1024}
