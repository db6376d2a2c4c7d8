apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: addontemplates.addon.open-cluster-management.io
  labels: {app.kubernetes.io/managed-by: berth}
spec:
  group: addon.open-cluster-management.io
  scope: Cluster
  names:
    kind: AddOnTemplate
    plural: addontemplates
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema: &schema
        openAPIV3Schema:
          title: berth
          description: The objects that an addon brings to each cluster.
          type: object
          x-kubernetes-preserve-unknown-fields: true
          required: [spec]
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              required: [addonName, agentSpec]
              properties:
                addonName: {type: string}
                agentSpec:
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
                          updateStrategy:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                            properties:
                              type: {type: string, enum: [Update, CreateOnly, ServerSideApply, ReadOnly]}
                registration: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
    - name: v1beta1
      served: true
      storage: false
      schema: *schema
