apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clustermanagementaddons.addon.open-cluster-management.io
  labels: {app.kubernetes.io/managed-by: berth}
spec:
  group: addon.open-cluster-management.io
  scope: Cluster
  names:
    kind: ClusterManagementAddOn
    plural: clustermanagementaddons
    shortNames: [cma, cmas]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          title: berth
          description: An addon, and which clusters get it.
          type: object
          x-kubernetes-preserve-unknown-fields: true
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              default: {}
              properties:
                supportedConfigs:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required: [resource]
                    properties:
                      resource: {type: string}
                installStrategy:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  default: {}
                  properties:
                    type: {type: string, enum: [Manual, Placements], default: Manual}
                    placements:
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        required: [namespace, name]
                        properties:
                          namespace: {type: string, minLength: 1}
                          name: {type: string, minLength: 1}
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
