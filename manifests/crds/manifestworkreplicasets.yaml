apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: manifestworkreplicasets.work.open-cluster-management.io
  labels: {app.kubernetes.io/managed-by: berth}
spec:
  group: work.open-cluster-management.io
  scope: Namespaced
  names:
    kind: ManifestWorkReplicaSet
    plural: manifestworkreplicasets
    shortNames: [mwrs]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Clusters, type: integer, jsonPath: .status.summary.desiredTotal}
        - {name: Updated, type: integer, jsonPath: .status.summary.updated}
        - {name: Available, type: integer, jsonPath: .status.summary.available}
        - {name: Rollout, type: string, jsonPath: '.status.conditions[?(@.type=="PlacementRolledOut")].reason'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          title: berth
          description: One ManifestWork for each cluster that some Placements select.
          type: object
          x-kubernetes-preserve-unknown-fields: true
          required: [spec]
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              required: [placementRefs]
              properties:
                cascadeDeletionPolicy: {type: string, enum: [Background, Foreground], default: Background}
                placementRefs:
                  type: array
                  minItems: 1
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required: [name]
                    properties:
                      name: {type: string, minLength: 1}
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
                manifestWorkTemplate:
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
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
