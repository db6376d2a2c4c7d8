apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: fleetjobs.berth.sh
  labels: {app.kubernetes.io/managed-by: berth}
spec:
  group: berth.sh
  scope: Namespaced
  names:
    kind: FleetJob
    plural: fleetjobs
    shortNames: [fj]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Phase, type: string, jsonPath: .status.phase}
        - {name: Cluster, type: string, jsonPath: .status.cluster}
        - {name: Reason, type: string, jsonPath: .status.reason}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Message, type: string, jsonPath: .status.message, priority: 1}
      schema:
        openAPIV3Schema:
          title: berth
          description: Runs a job in one cluster of the fleet that has room for it.
          type: object
          required: [spec]
          x-kubernetes-validations:
            - rule: >-
                !has(oldSelf.status) || !has(oldSelf.status.cluster) ||
                self.spec.manifests == oldSelf.spec.manifests
              message: spec.manifests cannot change once the job has a cluster
          properties:
            spec:
              type: object
              required: [manifests]
              properties:
                manifests:
                  description: Jobs, PodGroups and Pods, with what they need. All go into the namespace of the same name.
                  type: array
                  minItems: 1
                  maxItems: 2000
                  items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                placement:
                  description: A Placement's spec, to narrow or rank the clusters.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                startTimeoutSeconds:
                  description: How long a cluster has to start it, before it is placed elsewhere. The default is the hub's hold time.
                  type: integer
                  format: int32
                  minimum: 1
                ttlSecondsAfterFinished:
                  description: When to delete it, and its objects in the cluster. The default is never.
                  type: integer
                  format: int32
                  minimum: 0
            status:
              type: object
              properties:
                phase: {type: string, enum: [Pending, Placed, Running, Succeeded, Failed]}
                reason: {type: string}
                message: {type: string}
                cluster: {type: string}
                observedGeneration: {type: integer, format: int64}
                attempt: {type: integer, format: int64}
                startBy:
                  description: Its room is reserved until then, and it is withdrawn if no pod has a node by then.
                  type: string
                delivered: {type: boolean}
                startedAt: {type: string}
                finishedAt: {type: string}
                withdrawingSince: {type: string}
                withdrawals:
                  description: The latest attempts that did not start.
                  type: array
                  items:
                    type: object
                    properties:
                      cluster: {type: string}
                      time: {type: string}
                      message: {type: string}
