# The scheduler, its role and its configuration.
- op: add
  path: /spec/agentSpec/workload/manifests/-
  value:
    apiVersion: v1
    kind: ServiceAccount
    metadata: {name: berth-scheduler, namespace: berth-system}

- op: add
  path: /spec/agentSpec/workload/manifests/-
  value:
    apiVersion: rbac.authorization.k8s.io/v1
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
      - {apiGroups: [slo.koordinator.sh], resources: [nodemetrics], verbs: [get, list, watch]}
      # To tell Volcano's pods from others that have their labels.
      - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}

      # Jobs, with their pods and what their plugins and volumes need.
      - {apiGroups: [batch.volcano.sh], resources: [jobs], verbs: [get, list, watch, delete]}
      - {apiGroups: [batch.volcano.sh], resources: [jobs/status], verbs: [update]}
      - {apiGroups: [bus.volcano.sh], resources: [commands], verbs: [list, watch, delete]}
      - {apiGroups: [scheduling.volcano.sh], resources: [podgroups], verbs: [create, delete]}
      - {apiGroups: [""], resources: [pods], verbs: [create, delete]}
      - apiGroups: [""]
        resources: [configmaps, persistentvolumeclaims, secrets, services]
        verbs: [get, create, delete]
      - {apiGroups: [""], resources: [configmaps], verbs: [update]}
      - {apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [get, create, delete]}
      - {apiGroups: [""], resources: [events], verbs: [create]}
      # Queues that close with their parents.
      - {apiGroups: [scheduling.volcano.sh], resources: [queues], verbs: [get, patch]}
      # Gangs of other controllers' pods.
      - {apiGroups: [apps], resources: [daemonsets, replicasets, statefulsets], verbs: [get]}
      - {apiGroups: [batch], resources: [jobs], verbs: [get]}
      - {apiGroups: [""], resources: [pods], verbs: [patch]}

- op: add
  path: /spec/agentSpec/workload/manifests/-
  value:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: {name: berth-scheduler}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth-scheduler}
    subjects:
      - {kind: ServiceAccount, name: berth-scheduler, namespace: berth-system}

- op: add
  path: /spec/agentSpec/workload/manifests/-
  value:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata: {name: berth-scheduler, namespace: berth-system}
    rules:
      - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
      - apiGroups: [coordination.k8s.io]
        resources: [leases]
        resourceNames: [berth-scheduler]
        verbs: [get, update]

- op: add
  path: /spec/agentSpec/workload/manifests/-
  value:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {name: berth-scheduler, namespace: berth-system}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: berth-scheduler}
    subjects:
      - {kind: ServiceAccount, name: berth-scheduler, namespace: berth-system}

- op: add
  path: /spec/agentSpec/workload/manifests/-
  value:
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: berth-scheduler
      namespace: berth-system
      annotations: {addon.open-cluster-management.io/deletion-orphan: ""}
    data:
      scheduler.conf: |
        # A scheduler configuration in Volcano's format. {} stands for Berth's default.
        {}

- op: add
  path: /spec/agentSpec/workload/manifests/-
  value:
    apiVersion: apps/v1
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

# Each cluster's administrator edits this one.
- op: add
  path: /spec/agentSpec/manifestConfigs/-
  value:
    resourceIdentifier: {resource: configmaps, namespace: berth-system, name: berth-scheduler}
    updateStrategy: {type: CreateOnly}
