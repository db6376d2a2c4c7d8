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
  path: /spec/agentSpec/manifestConfigs/-
  value:
    resourceIdentifier:
      group: apiextensions.k8s.io
      resource: customresourcedefinitions
      name: jobs.batch.volcano.sh
    updateStrategy: {type: CreateOnly}
- op: add
  path: /spec/agentSpec/manifestConfigs/-
  value:
    resourceIdentifier:
      group: apiextensions.k8s.io
      resource: customresourcedefinitions
      name: commands.bus.volcano.sh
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
                    capability: &amounts
                      type: object
                      maxProperties: 64
                      additionalProperties: {x-kubernetes-int-or-string: true, maxLength: 64}
                    deserved: *amounts
                    guarantee:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties: {resource: *amounts}
                  x-kubernetes-validations:
                    - message: guarantee must not exceed deserved
                      rule: >-
                        !self.?guarantee.resource.hasValue() || !has(self.deserved) || self.guarantee.resource.all(r,
                        !(r in self.deserved) ||
                        !quantity(string(self.guarantee.resource[r])).isGreaterThan(quantity(string(self.deserved[r]))))
                    - message: guarantee must not exceed capability
                      rule: >-
                        !self.?guarantee.resource.hasValue() || !has(self.capability) || self.guarantee.resource.all(r,
                        !(r in self.capability) ||
                        !quantity(string(self.guarantee.resource[r])).isGreaterThan(quantity(string(self.capability[r]))))
                    - message: deserved must not exceed capability
                      rule: >-
                        !self.?deserved.hasValue() || !has(self.capability) || self.deserved.all(r,
                        !(r in self.capability) ||
                        !quantity(string(self.deserved[r])).isGreaterThan(quantity(string(self.capability[r]))))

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

- op: add
  path: /spec/agentSpec/workload/manifests/-
  value:
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: commands.bus.volcano.sh
      labels: {app.kubernetes.io/managed-by: berth}
      annotations: {addon.open-cluster-management.io/deletion-orphan: ""}
    spec:
      group: bus.volcano.sh
      scope: Namespaced
      names: {kind: Command, plural: commands}
      versions:
        - name: v1alpha1
          served: true
          storage: true
          additionalPrinterColumns:
            - {name: Action, type: string, jsonPath: .action}
            - {name: Target, type: string, jsonPath: .target.name}
          schema:
            openAPIV3Schema:
              title: berth
              description: An order to a Job or a Queue. It is deleted once it has been dealt with.
              type: object
              x-kubernetes-preserve-unknown-fields: true
              required: [action, target]
              properties:
                action: {type: string}
                reason: {type: string}
                message: {type: string}
                target:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  required: [apiVersion, kind, name]
                  properties:
                    apiVersion: {type: string}
                    kind: {type: string}
                    name: {type: string, minLength: 1}
                    uid: {type: string}

- op: add
  path: /spec/agentSpec/workload/manifests/-
  value:
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: jobs.batch.volcano.sh
      labels: {app.kubernetes.io/managed-by: berth}
      annotations: {addon.open-cluster-management.io/deletion-orphan: ""}
    spec:
      group: batch.volcano.sh
      scope: Namespaced
      names: {kind: Job, plural: jobs, shortNames: [vcjob, vj]}
      versions:
        - name: v1alpha1
          served: true
          storage: true
          subresources: {status: {}}
          additionalPrinterColumns:
            - {name: Phase, type: string, jsonPath: .status.state.phase}
            - {name: Min, type: integer, jsonPath: .status.minAvailable}
            - {name: Running, type: integer, jsonPath: .status.running}
            - {name: Queue, type: string, jsonPath: .spec.queue}
            - {name: Reason, type: string, jsonPath: .status.state.reason}
            - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
          schema:
            openAPIV3Schema:
              title: berth
              description: Tasks whose pods start together and run to an end.
              type: object
              x-kubernetes-preserve-unknown-fields: true
              required: [spec]
              x-kubernetes-validations:
                - message: pods are named JOB-TASK-INDEX, which must not exceed 63 characters
                  rule: >-
                    self.spec.tasks.all(t, size(self.metadata.name) + size(t.?name.orValue('default0'))
                    + size(string(t.replicas > 0 ? t.replicas - 1 : 0)) + 2 <= 63)
                # A Job that cannot start as it is written may be mended.
                - message: only replicas, minAvailable and priorityClassName may change
                  rule: >-
                    oldSelf.?status.state.reason.orValue('') in
                    ['InvalidSpec', 'FailedCreate', 'QueueUnavailable'] ||
                    [dyn(self.spec.queue), dyn(self.spec.schedulerName), dyn(self.spec.maxRetry),
                    dyn(self.spec.?minSuccess), dyn(self.spec.?ttlSecondsAfterFinished),
                    dyn(self.spec.?networkTopology), dyn(self.spec.?policies),
                    dyn(self.spec.?plugins), dyn(self.spec.?volumes), dyn(self.spec.tasks.map(t,
                    [dyn(t.?name), dyn(t.template), dyn(t.maxRetry), dyn(t.?dependsOn),
                    dyn(t.?policies), dyn(t.?partitionPolicy.partitionSize)]))] ==
                    [dyn(oldSelf.spec.queue), dyn(oldSelf.spec.schedulerName), dyn(oldSelf.spec.maxRetry),
                    dyn(oldSelf.spec.?minSuccess), dyn(oldSelf.spec.?ttlSecondsAfterFinished),
                    dyn(oldSelf.spec.?networkTopology), dyn(oldSelf.spec.?policies),
                    dyn(oldSelf.spec.?plugins), dyn(oldSelf.spec.?volumes), dyn(oldSelf.spec.tasks.map(t,
                    [dyn(t.?name), dyn(t.template), dyn(t.maxRetry), dyn(t.?dependsOn),
                    dyn(t.?policies), dyn(t.?partitionPolicy.partitionSize)]))]
              properties:
                status:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    state:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties: {reason: {type: string}}
                spec:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  required: [tasks]
                  x-kubernetes-validations:
                    - message: minAvailable must not exceed the sum of the replicas
                      rule: self.?minAvailable.orValue(0) <= self.tasks.map(t, t.replicas).sum()
                  properties:
                    schedulerName: {type: string, maxLength: 253, default: volcano}
                    queue: {type: string, maxLength: 253, default: default}
                    priorityClassName: {type: string, maxLength: 253}
                    minAvailable: &count {type: integer, format: int32, minimum: 0}
                    minSuccess: &positive {type: integer, format: int32, minimum: 1}
                    maxRetry: {type: integer, format: int32, minimum: 0, default: 3}
                    ttlSecondsAfterFinished: *count
                    networkTopology: &topology
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      x-kubernetes-validations:
                        - message: give highestTierAllowed or highestTierName, not both
                          rule: '!has(self.highestTierAllowed) || !has(self.highestTierName)'
                      properties:
                        mode: {type: string, enum: [hard, soft], default: hard}
                        highestTierAllowed: *count
                        highestTierName: {type: string, maxLength: 253}
                    plugins:
                      type: object
                      maxProperties: 16
                      x-kubernetes-validations:
                        - message: the plugins are env, svc, ssh, pytorch, mpi and tensorflow
                          rule: self.all(p, p in ['env', 'svc', 'ssh', 'pytorch', 'mpi', 'tensorflow'])
                      # Or the server would drop a plugin that is named with nothing after it.
                      additionalProperties: {type: array, nullable: true, items: {type: string}}
                    policies: &policies
                      type: array
                      maxItems: 32
                      x-kubernetes-validations:
                        - message: an exitCode has two policies
                          rule: >-
                            self.all(p, !has(p.exitCode) ||
                            self.exists_one(q, has(q.exitCode) && q.exitCode == p.exitCode))
                        - message: an event has two policies
                          rule: >-
                            ['*', 'PodFailed', 'PodEvicted', 'PodPending', 'TaskCompleted',
                            'TaskFailed', 'Unknown', 'JobUpdated'].all(e, size(self.filter(p,
                            has(p.event) && p.event == e || has(p.events) && e in p.events)) <= 1)
                        - message: event * cannot stand beside other events
                          rule: >-
                            self.all(p, (!has(p.event) || p.event == '*') &&
                            (!has(p.events) || p.events.all(e, e == '*'))) ||
                            self.all(p, (!has(p.event) || p.event != '*') &&
                            (!has(p.events) || !('*' in p.events)))
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        required: [action]
                        x-kubernetes-validations:
                          - message: give either events or an exitCode
                            rule: >-
                              (has(self.event) || has(self.events) && size(self.events) > 0) !=
                              has(self.exitCode)
                          - message: exitCode 0 is not a failure
                            rule: '!has(self.exitCode) || self.exitCode != 0'
                        properties:
                          event: &event
                            type: string
                            enum: ['*', PodFailed, PodEvicted, PodPending, TaskCompleted,
                                   TaskFailed, Unknown, JobUpdated]
                          events: {type: array, maxItems: 8, items: *event}
                          exitCode: {type: integer, format: int32}
                          timeout: {type: string, pattern: '^(0|([0-9]*[.]?[0-9]+(ns|us|ms|s|m|h))+)$'}
                          action:
                            type: string
                            enum: [AbortJob, TerminateJob, CompleteJob, ResumeJob, RestartJob,
                                   RestartTask, RestartPartition, RestartPod]
                    volumes:
                      type: array
                      maxItems: 100
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys: [mountPath]
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        required: [mountPath]
                        x-kubernetes-validations:
                          - message: give either volumeClaimName or volumeClaim
                            rule: has(self.volumeClaimName) != has(self.volumeClaim)
                        properties:
                          mountPath: {type: string, minLength: 1}
                          volumeClaimName: {type: string, minLength: 1}
                          volumeClaim: {type: object, x-kubernetes-preserve-unknown-fields: true}
                    tasks:
                      type: array
                      minItems: 1
                      maxItems: 100
                      x-kubernetes-validations:
                        - message: two tasks have one name
                          rule: >-
                            self.all(t, !has(t.name) ||
                            self.exists_one(u, has(u.name) && u.name == t.name))
                        - message: a Job has at most 20000 pods
                          rule: self.map(t, t.replicas).sum() <= 20000
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        required: [template]
                        x-kubernetes-validations:
                          - message: minAvailable must not exceed replicas
                            rule: self.?minAvailable.orValue(0) <= self.replicas
                          - message: totalPartitions times partitionSize must equal replicas
                            rule: >-
                              !has(self.partitionPolicy) || self.replicas ==
                              self.partitionPolicy.totalPartitions * self.partitionPolicy.partitionSize
                        properties:
                          name: &name
                            type: string
                            maxLength: 63
                            pattern: '^[a-z0-9]([a-z0-9-]*[a-z0-9])?$'
                          replicas: {type: integer, format: int32, minimum: 0, default: 0}
                          minAvailable: *count
                          maxRetry: {type: integer, format: int32, minimum: -1, default: 3}
                          policies: *policies
                          template: {type: object, x-kubernetes-preserve-unknown-fields: true}
                          dependsOn:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                            properties:
                              name: {type: array, maxItems: 100, items: *name}
                              iteration: {type: string, enum: [any, all]}
                          partitionPolicy:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                            required: [totalPartitions, partitionSize]
                            properties:
                              totalPartitions: *positive
                              partitionSize: *positive
                              minPartitions: *count
                              networkTopology: *topology
