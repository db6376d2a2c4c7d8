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
      additionalPrinterColumns: &columns
        - {name: Install, type: string, jsonPath: .spec.installStrategy.type}
        - {name: Rollout, type: string, jsonPath: '.status.installProgressions[0].conditions[0].message'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema: &schema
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
                # The v1beta1 form of supportedConfigs. Either is read in either version.
                defaultConfigs: &configs
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required: [resource, name]
                    properties:
                      resource: {type: string}
                      name: {type: string}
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
                          configs: *configs
                          rolloutStrategy:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                            properties:
                              type: {type: string, enum: [All, Progressive, ProgressivePerGroup], default: All}
                              all: &limits
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                                properties:
                                  maxConcurrency: &portion {x-kubernetes-int-or-string: true, pattern: '^([0-9]+|100%|[0-9][0-9]?%)$'}
                                  maxFailures: *portion
                                  minSuccessTime: {type: string}
                                  progressDeadline: {type: string}
                                  mandatoryDecisionGroups:
                                    type: array
                                    items:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                      properties:
                                        groupName: {type: string}
                                        groupIndex: {type: integer}
                              progressive: *limits
                              progressivePerGroup: *limits
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
    - name: v1beta1
      served: true
      storage: false
      subresources: {status: {}}
      additionalPrinterColumns: *columns
      schema: *schema
