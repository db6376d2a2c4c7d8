# The node agent. All its pods share one ServiceAccount, so a policy keeps each to its own node: the
# API server names that node in the pod's token.
- op: add
  path: /spec/agentSpec/workload/manifests/-
  value:
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicy
    metadata: {name: berth-node-agent}
    spec:
      matchConstraints:
        resourceRules:
          - apiGroups: [slo.koordinator.sh]
            apiVersions: ["*"]
            resources: [nodemetrics, nodemetrics/status, nodeslos/status]
            operations: [CREATE, UPDATE]
      matchConditions:
        - name: node-agent
          expression: >-
            request.userInfo.username.matches('^system:serviceaccount:[^:]+:berth-node-agent$')
      validations:
        - expression: >-
            request.userInfo.?extra[?'authentication.kubernetes.io/node-name'].orValue([]) ==
            [object.metadata.name]
          message: a node's agent may write only the objects of its own node
          reason: Forbidden

- op: add
  path: /spec/agentSpec/workload/manifests/-
  value:
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicyBinding
    metadata: {name: berth-node-agent}
    spec: {policyName: berth-node-agent, validationActions: [Deny]}

- op: add
  path: /spec/agentSpec/workload/manifests/-
  value:
    apiVersion: v1
    kind: ServiceAccount
    metadata: {name: berth-node-agent, namespace: berth-system}

- op: add
  path: /spec/agentSpec/workload/manifests/-
  value:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: berth-node-agent}
    rules:
      - {apiGroups: [""], resources: [nodes, pods], verbs: [list, watch]}
      # Not a Role, since the namespace koordinator-system may not exist.
      - apiGroups: [""]
        resources: [configmaps]
        resourceNames: [slo-controller-config]
        verbs: [list, watch]
      - {apiGroups: [slo.koordinator.sh], resources: [nodemetrics], verbs: [list, watch, create]}
      - {apiGroups: [slo.koordinator.sh], resources: [nodemetrics/status], verbs: [update]}
      - {apiGroups: [slo.koordinator.sh], resources: [nodeslos], verbs: [list, watch]}
      - {apiGroups: [slo.koordinator.sh], resources: [nodeslos/status], verbs: [patch]}

- op: add
  path: /spec/agentSpec/workload/manifests/-
  value:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: {name: berth-node-agent}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth-node-agent}
    subjects:
      - {kind: ServiceAccount, name: berth-node-agent, namespace: berth-system}

- op: add
  path: /spec/agentSpec/workload/manifests/-
  value:
    apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: berth-node-agent, namespace: berth-system}
    spec:
      updateStrategy:
        rollingUpdate: {maxUnavailable: 20%}
      selector:
        matchLabels: {app.kubernetes.io/name: berth-node-agent}
      template:
        metadata:
          labels: {app.kubernetes.io/name: berth-node-agent}
        spec:
          serviceAccountName: berth-node-agent
          tolerations:
            - operator: Exists
          affinity:
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms:
                  - matchExpressions:
                      # A cluster that sets this variable to linux runs no node agent.
                      - key: kubernetes.io/os
                        operator: NotIn
                        values: [windows, "{{NODE_AGENT_SKIP_OS}}"]
                      - {key: berth.sh/node-agent, operator: NotIn, values: [disabled]}
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: node-agent
              image: berth:0.1.0
              command: [berth, node-agent]
              args:
                - --node-name=$(NODE_NAME)
                - --cgroup-root=/host/cgroup
                - --leader-elect=false
                - --listen-address=:8080
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef: {fieldPath: spec.nodeName}
                # NVIDIA's container runtime then adds NVML, without reserving a card.
                - {name: NVIDIA_VISIBLE_DEVICES, value: all}
                - {name: NVIDIA_DRIVER_CAPABILITIES, value: utility}
              ports:
                - {name: monitor, containerPort: 8080}
              livenessProbe:
                httpGet: {path: /healthz, port: monitor}
              readinessProbe:
                httpGet: {path: /readyz, port: monitor}
              resources:
                requests: {cpu: 5m, memory: 32Mi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: cgroup, mountPath: /host/cgroup, readOnly: true}
          volumes:
            - name: cgroup
              hostPath: {path: /sys/fs/cgroup, type: Directory}
