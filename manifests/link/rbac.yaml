# The one broad role: the link applies whatever the hub sends, addons' RBAC included.
apiVersion: v1
kind: ServiceAccount
metadata: {name: berth-link, namespace: berth-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: berth-link}
rules:
  - {apiGroups: ["*"], resources: ["*"], verbs: ["*"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: berth-link}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth-link}
subjects:
  - {kind: ServiceAccount, name: berth-link, namespace: berth-system}
