apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: addondeploymentconfigs.addon.open-cluster-management.io
  labels: {app.kubernetes.io/managed-by: berth}
spec:
  group: addon.open-cluster-management.io
  scope: Namespaced
  names:
    kind: AddOnDeploymentConfig
    plural: addondeploymentconfigs
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema: &schema
        openAPIV3Schema:
          title: berth
          description: How an addon is set up on the clusters that are given this config.
          type: object
          x-kubernetes-preserve-unknown-fields: true
          required: [spec]
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                agentInstallNamespace:
                  description: Unset or empty leaves the addon where its template puts it.
                  type: string
                  maxLength: 63
                  pattern: '^$|^[a-z0-9]([a-z0-9-]*[a-z0-9])?$'
                customizedVariables:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required: [name]
                    properties:
                      name: {type: string, pattern: '^[A-Za-z_][A-Za-z0-9_]*$'}
                      value: {type: string}
                nodePlacement:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    nodeSelector: {type: object, additionalProperties: {type: string}}
                    tolerations: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                registries:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required: [mirror]
                    properties:
                      source: {type: string}
                      mirror: {type: string}
                proxyConfig:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    httpProxy: {type: string}
                    httpsProxy: {type: string}
                    noProxy: {type: string}
                    caBundle: {type: string, format: byte}
                resourceRequirements:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required: [containerID, resources]
                    properties:
                      containerID:
                        description: RESOURCE:WORKLOAD:CONTAINER, each of which may be *.
                        type: string
                        pattern: '^[^:]+:[^:]+:[^:]+$'
                      resources: {type: object, x-kubernetes-preserve-unknown-fields: true}
    - name: v1beta1
      served: true
      storage: false
      schema: *schema
