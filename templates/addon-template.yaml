# What Berth runs in each managed cluster: the agent and the scheduler.
apiVersion: addon.open-cluster-management.io/v1alpha1
kind: AddOnTemplate
metadata:
  name: berth
spec:
  addonName: berth
  agentSpec:
    manifestConfigs:
      # Volcano's own definitions, where there are any, must never be replaced.
      - resourceIdentifier:
          group: apiextensions.k8s.io
          resource: customresourcedefinitions
          name: podgroups.scheduling.volcano.sh
        updateStrategy: {type: CreateOnly}
      - resourceIdentifier:
          group: apiextensions.k8s.io
          resource: customresourcedefinitions
          name: queues.scheduling.volcano.sh
        updateStrategy: {type: CreateOnly}
      - resourceIdentifier:
          group: apiextensions.k8s.io
          resource: customresourcedefinitions
          name: hypernodes.topology.volcano.sh
        updateStrategy: {type: CreateOnly}
      # Each cluster's administrator edits this one.
      - resourceIdentifier: {resource: configmaps, namespace: berth-system, name: berth-scheduler}
        updateStrategy: {type: CreateOnly}
    workload:
      manifests:
        - apiVersion: apiextensions.k8s.io/v1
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

        - apiVersion: apiextensions.k8s.io/v1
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

        - apiVersion: apiextensions.k8s.io/v1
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

        - apiVersion: v1
          kind: ServiceAccount
          metadata: {name: berth-agent, namespace: berth-system}

        - apiVersion: rbac.authorization.k8s.io/v1
          kind: ClusterRole
          metadata: {name: berth-agent}
          rules:
            - {apiGroups: [""], resources: [nodes, pods], verbs: [list, watch]}

        - apiVersion: rbac.authorization.k8s.io/v1
          kind: ClusterRoleBinding
          metadata: {name: berth-agent}
          roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth-agent}
          subjects:
            - {kind: ServiceAccount, name: berth-agent, namespace: berth-system}

        - apiVersion: rbac.authorization.k8s.io/v1
          kind: Role
          metadata: {name: berth-agent, namespace: berth-system}
          rules:
            - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
            - apiGroups: [coordination.k8s.io]
              resources: [leases]
              resourceNames: [berth-agent]
              verbs: [get, update]
            - {apiGroups: [""], resources: [secrets], resourceNames: [berth-agent], verbs: [get]}

        - apiVersion: rbac.authorization.k8s.io/v1
          kind: RoleBinding
          metadata: {name: berth-agent, namespace: berth-system}
          roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: berth-agent}
          subjects:
            - {kind: ServiceAccount, name: berth-agent, namespace: berth-system}

        - apiVersion: apps/v1
          kind: Deployment
          metadata: {name: berth-agent, namespace: berth-system}
          spec:
            replicas: 1
            # Only the leader is ready, so a rolling update would wait for ever.
            strategy: {type: Recreate}
            selector:
              matchLabels: {app.kubernetes.io/name: berth-agent}
            template:
              metadata:
                labels: {app.kubernetes.io/name: berth-agent}
              spec:
                serviceAccountName: berth-agent
                securityContext:
                  runAsNonRoot: true
                  runAsUser: 65532
                  seccompProfile: {type: RuntimeDefault}
                containers:
                  - name: agent
                    image: berth:0.1.0
                    command: [berth, agent]
                    args:
                      - --cluster-name={{CLUSTER_NAME}}
                      - --listen-address=:8080
                    ports:
                      - {name: monitor, containerPort: 8080}
                    livenessProbe:
                      httpGet: {path: /healthz, port: monitor}
                    readinessProbe:
                      httpGet: {path: /readyz, port: monitor}
                    resources:
                      requests: {cpu: 50m, memory: 64Mi}
                    securityContext:
                      allowPrivilegeEscalation: false
                      readOnlyRootFilesystem: true
                      capabilities: {drop: [ALL]}

        - apiVersion: v1
          kind: ServiceAccount
          metadata: {name: berth-scheduler, namespace: berth-system}

        - apiVersion: rbac.authorization.k8s.io/v1
          kind: ClusterRole
          metadata: {name: berth-scheduler}
          rules:
            - apiGroups: [""]
              resources: [nodes, pods, namespaces, services, replicationcontrollers]
              verbs: [list, watch]
            - {apiGroups: [""], resources: [pods/binding, pods/eviction], verbs: [create]}
            - {apiGroups: [""], resources: [pods/status], verbs: [patch]}
            - apiGroups: [""]
              resources: [persistentvolumes, persistentvolumeclaims]
              verbs: [get, list, watch, patch]
            - {apiGroups: [apps], resources: [replicasets, statefulsets], verbs: [list, watch]}
            - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch]}
            - apiGroups: [storage.k8s.io]
              resources: [storageclasses, csinodes, csidrivers, csistoragecapacities]
              verbs: [list, watch]
            - {apiGroups: [resource.k8s.io], resources: [resourceclaims], verbs: [get, list, watch]}
            - {apiGroups: [resource.k8s.io], resources: [resourceclaims/status], verbs: [patch]}
            - {apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [list, watch]}
            - {apiGroups: [scheduling.volcano.sh], resources: [podgroups], verbs: [list, watch, patch]}
            - {apiGroups: [scheduling.volcano.sh], resources: [queues], verbs: [list, watch, create]}
            - {apiGroups: [scheduling.volcano.sh], resources: [queues/status], verbs: [patch]}
            - {apiGroups: [topology.volcano.sh], resources: [hypernodes], verbs: [list, watch]}

        - apiVersion: rbac.authorization.k8s.io/v1
          kind: ClusterRoleBinding
          metadata: {name: berth-scheduler}
          roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth-scheduler}
          subjects:
            - {kind: ServiceAccount, name: berth-scheduler, namespace: berth-system}

        - apiVersion: rbac.authorization.k8s.io/v1
          kind: Role
          metadata: {name: berth-scheduler, namespace: berth-system}
          rules:
            - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
            - apiGroups: [coordination.k8s.io]
              resources: [leases]
              resourceNames: [berth-scheduler]
              verbs: [get, update]

        - apiVersion: rbac.authorization.k8s.io/v1
          kind: RoleBinding
          metadata: {name: berth-scheduler, namespace: berth-system}
          roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: berth-scheduler}
          subjects:
            - {kind: ServiceAccount, name: berth-scheduler, namespace: berth-system}

        - apiVersion: v1
          kind: ConfigMap
          metadata:
            name: berth-scheduler
            namespace: berth-system
            annotations: {addon.open-cluster-management.io/deletion-orphan: ""}
          data:
            scheduler.conf: |
              # A scheduler configuration in Volcano's format. {} stands for Berth's default.
              {}

        - apiVersion: apps/v1
          kind: Deployment
          metadata: {name: berth-scheduler, namespace: berth-system}
          spec:
            replicas: 1
            # Only the leader is ready, so a rolling update would wait for ever.
            strategy: {type: Recreate}
            selector:
              matchLabels: {app.kubernetes.io/name: berth-scheduler}
            template:
              metadata:
                labels: {app.kubernetes.io/name: berth-scheduler}
              spec:
                serviceAccountName: berth-scheduler
                securityContext:
                  runAsNonRoot: true
                  runAsUser: 65532
                  seccompProfile: {type: RuntimeDefault}
                containers:
                  - name: scheduler
                    image: berth:0.1.0
                    command: [berth, scheduler]
                    args:
                      - --listen-address=:8080
                      - --scheduler-conf=/etc/berth/scheduler.conf
                    volumeMounts:
                      - {name: configuration, mountPath: /etc/berth, readOnly: true}
                    ports:
                      - {name: monitor, containerPort: 8080}
                    livenessProbe:
                      httpGet: {path: /healthz, port: monitor}
                    readinessProbe:
                      httpGet: {path: /readyz, port: monitor}
                    resources:
                      requests: {cpu: 50m, memory: 128Mi}
                    securityContext:
                      allowPrivilegeEscalation: false
                      readOnlyRootFilesystem: true
                      capabilities: {drop: [ALL]}
                volumes:
                  - name: configuration
                    configMap: {name: berth-scheduler}
