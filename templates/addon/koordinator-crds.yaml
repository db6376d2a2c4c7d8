# Koordinator's own definitions, where there are any, must never be replaced.
- op: add
  path: /spec/agentSpec/manifestConfigs/-
  value:
    resourceIdentifier:
      group: apiextensions.k8s.io
      resource: customresourcedefinitions
      name: nodemetrics.slo.koordinator.sh
    updateStrategy: {type: CreateOnly}
- op: add
  path: /spec/agentSpec/manifestConfigs/-
  value:
    resourceIdentifier:
      group: apiextensions.k8s.io
      resource: customresourcedefinitions
      name: nodeslos.slo.koordinator.sh
    updateStrategy: {type: CreateOnly}

- op: add
  path: /spec/agentSpec/workload/manifests/-
  value:
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: nodemetrics.slo.koordinator.sh
      labels: {app.kubernetes.io/managed-by: berth}
      annotations: {addon.open-cluster-management.io/deletion-orphan: ""}
    spec:
      group: slo.koordinator.sh
      scope: Cluster
      names: {kind: NodeMetric, plural: nodemetrics}
      versions:
        - name: v1alpha1
          served: true
          storage: true
          subresources: {status: {}}
          additionalPrinterColumns:
            - {name: CPU, type: string, jsonPath: .status.nodeMetric.nodeUsage.resources.cpu}
            - {name: Memory, type: string, jsonPath: .status.nodeMetric.nodeUsage.resources.memory}
            - name: Complete
              type: string
              jsonPath: '.status.conditions[?(@.type=="Complete")].status'
            - {name: Updated, type: date, jsonPath: .status.updateTime}
          schema:
            openAPIV3Schema:
              title: berth
              description: What the node of the same name is measured to use.
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                spec:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    metricCollectPolicy:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        aggregateDurationSeconds: {type: integer, minimum: 1}
                        reportIntervalSeconds: {type: integer, minimum: 1}
                        nodeAggregatePolicy:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          properties:
                            durations: {type: array, items: {type: string}}
                        nodeMemoryCollectPolicy:
                          type: string
                          enum: [usageWithoutPageCache, usageWithHotPageCache, usageWithPageCache]
                status:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    updateTime: {type: string, format: date-time}

- op: add
  path: /spec/agentSpec/workload/manifests/-
  value:
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: nodeslos.slo.koordinator.sh
      labels: {app.kubernetes.io/managed-by: berth}
      annotations: {addon.open-cluster-management.io/deletion-orphan: ""}
    spec:
      group: slo.koordinator.sh
      scope: Cluster
      names: {kind: NodeSLO, plural: nodeslos}
      versions:
        - name: v1alpha1
          served: true
          storage: true
          subresources: {status: {}}
          schema:
            openAPIV3Schema:
              title: berth
              description: The applications that run outside Kubernetes on the node of the same name.
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                spec:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    hostApplications:
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          name: {type: string}
                          priority: {type: string}
                          qos: {type: string}
                          cgroupPath:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                            properties:
                              base: {type: string}
                              parentDir: {type: string}
                              relativePath: {type: string}
                status:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
