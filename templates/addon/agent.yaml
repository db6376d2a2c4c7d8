# The agent and its role.
- op: add
  path: /spec/agentSpec/workload/manifests/-
  value:
    apiVersion: v1
    kind: ServiceAccount
    metadata: {name: berth-agent, namespace: berth-system}

- op: add
  path: /spec/agentSpec/workload/manifests/-
  value:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: berth-agent}
    rules:
      - {apiGroups: [""], resources: [namespaces, nodes, pods], verbs: [list, watch]}
      - {apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [list, watch]}
      - {apiGroups: [scheduling.volcano.sh], resources: [podgroups, queues], verbs: [list, watch]}
      - {apiGroups: [topology.volcano.sh], resources: [hypernodes], verbs: [list, watch]}

- op: add
  path: /spec/agentSpec/workload/manifests/-
  value:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: {name: berth-agent}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth-agent}
    subjects:
      - {kind: ServiceAccount, name: berth-agent, namespace: berth-system}

- op: add
  path: /spec/agentSpec/workload/manifests/-
  value:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata: {name: berth-agent, namespace: berth-system}
    rules:
      - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
      - apiGroups: [coordination.k8s.io]
        resources: [leases]
        resourceNames: [berth-agent]
        verbs: [get, update]
      - {apiGroups: [""], resources: [secrets], resourceNames: [berth-agent], verbs: [get]}

- op: add
  path: /spec/agentSpec/workload/manifests/-
  value:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {name: berth-agent, namespace: berth-system}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: berth-agent}
    subjects:
      - {kind: ServiceAccount, name: berth-agent, namespace: berth-system}

- op: add
  path: /spec/agentSpec/workload/manifests/-
  value:
    apiVersion: apps/v1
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
                # Empty unless the template has a registration, as in manifests/ocm/scores.
                - --hub-kubeconfig
                - "{{HUB_KUBECONFIG}}"
                - --cluster-name={{CLUSTER_NAME}}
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
                requests: {cpu: 50m, memory: 64Mi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
          volumes:
            - name: configuration
              configMap: {name: berth-scheduler}
