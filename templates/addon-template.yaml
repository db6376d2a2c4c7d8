# What Berth runs in each managed cluster: the agent and the scheduler.
apiVersion: addon.open-cluster-management.io/v1alpha1
kind: AddOnTemplate
metadata:
  name: berth
spec:
  addonName: berth
  agentSpec:
    manifestConfigs:
      # Volcano's own definition, where there is one, must never be replaced.
      - resourceIdentifier:
          group: apiextensions.k8s.io
          resource: customresourcedefinitions
          name: podgroups.scheduling.volcano.sh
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
            - {apiGroups: [""], resources: [nodes, pods, namespaces], verbs: [list, watch]}
            - {apiGroups: [""], resources: [pods/binding], verbs: [create]}
            - {apiGroups: [""], resources: [pods/status], verbs: [patch]}
            - {apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [list, watch]}
            - {apiGroups: [scheduling.volcano.sh], resources: [podgroups], verbs: [list, watch]}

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
