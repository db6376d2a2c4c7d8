apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: berth-hub-addons}
rules:
  - apiGroups: [addon.open-cluster-management.io]
    resources: [clustermanagementaddons, addontemplates]
    verbs: [get, list, watch]
  - apiGroups: [addon.open-cluster-management.io]
    resources: [addondeploymentconfigs]
    verbs: [list, watch]
  - apiGroups: [addon.open-cluster-management.io]
    resources: [clustermanagementaddons/status, managedclusteraddons/status]
    verbs: [patch]
  - apiGroups: [work.open-cluster-management.io]
    resources: [manifestworkreplicasets]
    verbs: [list, watch, patch]
  - apiGroups: [work.open-cluster-management.io]
    resources: [manifestworkreplicasets/status]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: berth-hub-addons}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth-hub-addons}
subjects:
  - {kind: ServiceAccount, name: berth-hub, namespace: berth-system}
