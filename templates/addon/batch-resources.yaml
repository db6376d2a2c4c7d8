# What the agent needs to read measurements, and to offer batch resources. RBAC cannot grant a part
# of a node's status, so a policy keeps it to those two resources.
- op: add
  path: /spec/agentSpec/workload/manifests/-
  value:
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicy
    metadata: {name: berth-batch-resources}
    spec:
      matchConstraints:
        resourceRules:
          - {apiGroups: [""], apiVersions: [v1], resources: [nodes/status], operations: [UPDATE]}
      matchConditions:
        - name: agent
          expression: request.userInfo.username.matches('^system:serviceaccount:[^:]+:berth-agent$')
      variables:
        # Each map as it is and as it was, and the keys in it that may change.
        - name: maps
          expression: >-
            [[dyn(object.metadata), dyn(oldObject.metadata), dyn(['annotations', 'managedFields'])],
             [dyn(object.status), dyn(oldObject.status), dyn(['capacity', 'allocatable'])],
             [dyn(object.metadata.?annotations.orValue({})),
              dyn(oldObject.metadata.?annotations.orValue({})),
              dyn(['berth.sh/batch-offered-at', 'node.koordinator.sh/originExtendedAllocatable'])]] +
            ['capacity', 'allocatable'].map(list,
              [dyn(dyn(object.status)[?list].orValue({})),
               dyn(dyn(oldObject.status)[?list].orValue({})),
               dyn(['kubernetes.io/batch-cpu', 'kubernetes.io/batch-memory'])])
      validations:
        - expression: >-
            variables.maps.all(m, [m[0], m[1]].all(side, side.all(key,
              key in m[2] || (key in m[0] && key in m[1] && m[0][key] == m[1][key]))))
          message: the agent may change only a node's batch resources
          reason: Forbidden

- op: add
  path: /spec/agentSpec/workload/manifests/-
  value:
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicyBinding
    metadata: {name: berth-batch-resources}
    spec: {policyName: berth-batch-resources, validationActions: [Deny]}

- op: add
  path: /spec/agentSpec/workload/manifests/-
  value:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: berth-batch-resources}
    rules:
      - {apiGroups: [""], resources: [nodes/status], verbs: [patch]}
      - apiGroups: [""]
        resources: [configmaps]
        resourceNames: [slo-controller-config]
        verbs: [list, watch]
      - {apiGroups: [slo.koordinator.sh], resources: [nodemetrics], verbs: [list, watch, delete]}

- op: add
  path: /spec/agentSpec/workload/manifests/-
  value:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: {name: berth-batch-resources}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth-batch-resources}
    subjects:
      - {kind: ServiceAccount, name: berth-agent, namespace: berth-system}
