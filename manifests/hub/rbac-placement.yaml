apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: berth-hub-placement}
rules:
  - {apiGroups: [cluster.open-cluster-management.io], resources: [placements], verbs: [get, list, watch]}
  - apiGroups: [cluster.open-cluster-management.io]
    resources: [placementdecisions]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [cluster.open-cluster-management.io]
    resources: [placementdecisions/status, placements/status]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: berth-hub-placement}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth-hub-placement}
subjects:
  - {kind: ServiceAccount, name: berth-hub, namespace: berth-system}
