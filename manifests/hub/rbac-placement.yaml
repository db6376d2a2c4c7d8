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
  - {apiGroups: [berth.sh], resources: [fleetjobs, fleetqueries], verbs: [get, list, watch, patch, delete]}
  - {apiGroups: [berth.sh], resources: [fleetjobs/status, fleetqueries/status], verbs: [patch]}
  - {apiGroups: [work.open-cluster-management.io], resources: [manifestworks], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
  - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
---
# For administrators to bind in a namespace. It lets its holders run pods in the namespace of that
# name, in every cluster of the sets bound there.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: berth-user}
rules:
  - {apiGroups: [berth.sh], resources: [fleetjobs, fleetqueries], verbs: [get, list, watch, create, update, patch, delete]}
  - apiGroups: [cluster.open-cluster-management.io]
    resources: [placements]
    verbs: [get, list, watch, create, update, patch, delete]
  - {apiGroups: [cluster.open-cluster-management.io], resources: [placementdecisions], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: berth-hub-placement}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth-hub-placement}
subjects:
  - {kind: ServiceAccount, name: berth-hub, namespace: berth-system}
