apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: placementdecisions.cluster.open-cluster-management.io
  labels: {app.kubernetes.io/managed-by: berth}
spec:
  group: cluster.open-cluster-management.io
  scope: Namespaced
  names:
    kind: PlacementDecision
    plural: placementdecisions
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          title: berth
          description: Up to 100 of the clusters chosen for a Placement.
          type: object
          x-kubernetes-preserve-unknown-fields: true
          properties:
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
