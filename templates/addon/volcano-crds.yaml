# Volcano's own definitions, where there are any, must never be replaced.
- op: add
  path: /spec/agentSpec/manifestConfigs/-
  value:
    resourceIdentifier:
      group: apiextensions.k8s.io
      resource: customresourcedefinitions
      name: podgroups.scheduling.volcano.sh
    updateStrategy: {type: CreateOnly}
- op: add
  path: /spec/agentSpec/manifestConfigs/-
  value:
    resourceIdentifier:
      group: apiextensions.k8s.io
      resource: customresourcedefinitions
      name: queues.scheduling.volcano.sh
    updateStrategy: {type: CreateOnly}
- op: add
  path: /spec/agentSpec/manifestConfigs/-
  value:
    resourceIdentifier:
      group: apiextensions.k8s.io
      resource: customresourcedefinitions
      name: hypernodes.topology.volcano.sh
    updateStrategy: {type: CreateOnly}

- op: add
  path: /spec/agentSpec/workload/manifests/-
  value:
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: podgroups.scheduling.volcano.sh
      labels: {app.kubernetes.io/managed-by: berth}
      annotations: {addon.open-cluster-management.io/deletion-orphan: ""}
    spec:
      group: scheduling.volcano.sh
      scope: Namespaced
      names:
        kind: PodGroup
        plural: podgroups
        shortNames: [pg]
      versions:
        - name: v1beta1
          served: true
          storage: true
          additionalPrinterColumns:
            - {name: MinMember, type: integer, jsonPath: '.spec.minMember'}
            - {name: Phase, type: string, jsonPath: .status.phase}
            - {name: Queue, type: string, jsonPath: .spec.queue}
            - {name: Age, type: date, jsonPath: '.metadata.creationTimestamp'}
          schema:
            openAPIV3Schema:
              title: berth
              description: Pods that must start together.
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                spec:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    minMember: {type: integer, format: int32, minimum: 0}
                    minTaskMember: {type: object, additionalProperties: {type: integer, format: int32}}
                    priorityClassName: {type: string}
                    queue: {type: string, default: default}

- op: add
  path: /spec/agentSpec/workload/manifests/-
  value:
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: queues.scheduling.volcano.sh
      labels: {app.kubernetes.io/managed-by: berth}
      annotations: {addon.open-cluster-management.io/deletion-orphan: ""}
    spec:
      group: scheduling.volcano.sh
      scope: Cluster
      names: {kind: Queue, plural: queues, shortNames: [q]}
      versions:
        - name: v1beta1
          served: true
          storage: true
          subresources: {status: {}}
          additionalPrinterColumns:
            - {name: State, type: string, jsonPath: .status.state}
            - {name: Running, type: integer, jsonPath: .status.running}
          schema:
            openAPIV3Schema:
              title: berth
              description: A share of the cluster, and its limits.
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                spec:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    weight: {type: integer, minimum: 1, maximum: 65535, default: 1}
                    priority: {type: integer, format: int32, minimum: 0}
                    reclaimable: {type: boolean}
                    parent: {type: string}

- op: add
  path: /spec/agentSpec/workload/manifests/-
  value:
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: hypernodes.topology.volcano.sh
      labels: {app.kubernetes.io/managed-by: berth}
      annotations: {addon.open-cluster-management.io/deletion-orphan: ""}
    spec:
      group: topology.volcano.sh
      scope: Cluster
      names: {kind: HyperNode, plural: hypernodes, shortNames: [hn]}
      versions:
        - name: v1alpha1
          served: true
          storage: true
          subresources: {status: {}}
          additionalPrinterColumns:
            - {name: Tier, type: integer, jsonPath: .spec.tier}
          schema:
            openAPIV3Schema:
              title: berth
              description: Nodes that are close in the network.
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                spec:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    tier: {type: integer, minimum: 0}
                    tierName: {type: string}
