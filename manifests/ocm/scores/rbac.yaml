# The addon manager binds this role to each agent, in its own cluster's namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: berth-score-writer}
rules:
  - {apiGroups: [cluster.open-cluster-management.io], resources: [addonplacementscores], verbs: [create]}
  - apiGroups: [cluster.open-cluster-management.io]
    resources: [addonplacementscores, addonplacementscores/status]
    resourceNames: [resource-usage-score]
    # Not get, since the policy below cannot narrow reads.
    verbs: [patch]
---
# It may bind only rights that it has.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: berth-score-writer}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth-score-writer}
subjects:
  - {kind: ServiceAccount, name: addon-manager-controller-sa, namespace: open-cluster-management-hub}
---
# Its bindings also name a group that holds the agents of all clusters. This keeps each to its own.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: berth-score-writer}
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [cluster.open-cluster-management.io]
        apiVersions: ["*"]
        resources: [addonplacementscores, addonplacementscores/status]
        operations: [CREATE, UPDATE]
  matchConditions:
    - name: by-an-agent
      expression: "'system:open-cluster-management:addon:berth' in request.userInfo.groups"
  validations:
    - expression: >-
        request.name == 'resource-usage-score' &&
        ('system:open-cluster-management:cluster:' + request.namespace + ':addon:berth') in request.userInfo.groups
      message: an agent writes only its own cluster's resource-usage-score
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: berth-score-writer}
spec: {policyName: berth-score-writer, validationActions: [Deny]}
