# The addon manager binds this role to each agent, in its own cluster's namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: berth-score-writer}
rules:
  - {apiGroups: [cluster.open-cluster-management.io], resources: [addonplacementscores], verbs: [create]}
  - apiGroups: [cluster.open-cluster-management.io]
    resources: [addonplacementscores, addonplacementscores/status]
    resourceNames: [resource-usage-score]
    verbs: [get, patch]
---
# It may bind only rights that it has.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: berth-score-writer}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth-score-writer}
subjects:
  - {kind: ServiceAccount, name: addon-manager-controller-sa, namespace: open-cluster-management-hub}
