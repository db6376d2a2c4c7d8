apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: managedclusteraddons.addon.open-cluster-management.io
  labels: {app.kubernetes.io/managed-by: berth}
spec:
  group: addon.open-cluster-management.io
  scope: Namespaced
  names:
    kind: ManagedClusterAddOn
    plural: managedclusteraddons
    shortNames: [mca, mcas]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns: &columns
        - {name: Configured, type: string, jsonPath: '.status.conditions[?(@.type=="Configured")].status'}
        - {name: Applied, type: string, jsonPath: '.status.conditions[?(@.type=="ManifestApplied")].status'}
        - {name: Available, type: string, jsonPath: '.status.conditions[?(@.type=="Available")].status'}
        - {name: Rollout, type: string, jsonPath: '.status.conditions[?(@.type=="Progressing")].reason'}
        - {name: Age, type: date, jsonPath: '.metadata.creationTimestamp'}
      schema: &schema
        openAPIV3Schema:
          title: berth
          description: One addon on the cluster of this namespace.
          type: object
          x-kubernetes-preserve-unknown-fields: true
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              default: {}
              properties:
                configs:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required: [resource, name]
                    properties:
                      resource: {type: string}
                      name: {type: string}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
    - name: v1beta1
      served: true
      storage: false
      subresources: {status: {}}
      additionalPrinterColumns: *columns
      schema: *schema
