apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: managedclustersetbindings.cluster.open-cluster-management.io
  labels: {app.kubernetes.io/managed-by: berth}
spec:
  group: cluster.open-cluster-management.io
  scope: Namespaced
  names:
    kind: ManagedClusterSetBinding
    plural: managedclustersetbindings
    shortNames: [mclsetbinding, mclsetbindings]
  versions:
    - name: v1beta2
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Bound, type: string, jsonPath: '.status.conditions[?(@.type=="Bound")].status'}
        - {name: Age, type: date, jsonPath: '.metadata.creationTimestamp'}
      schema:
        openAPIV3Schema:
          title: berth
          description: Lets a namespace's Placements use a cluster set.
          type: object
          x-kubernetes-preserve-unknown-fields: true
          required: [spec]
          x-kubernetes-validations:
            - rule: self.spec.clusterSet == self.metadata.name
              message: a binding must have the name of its spec.clusterSet
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              required: [clusterSet]
              properties:
                clusterSet: {type: string}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
