apiVersion: v1
kind: ServiceAccount
metadata: {name: berth-hub, namespace: berth-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: berth-hub}
rules:
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [create]}
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames:
      - addondeploymentconfigs.addon.open-cluster-management.io
      - addonplacementscores.cluster.open-cluster-management.io
      - addontemplates.addon.open-cluster-management.io
      - clustermanagementaddons.addon.open-cluster-management.io
      - fleetjobs.berth.sh
      - fleetqueries.berth.sh
      - managedclusteraddons.addon.open-cluster-management.io
      - managedclusters.cluster.open-cluster-management.io
      - managedclustersetbindings.cluster.open-cluster-management.io
      - managedclustersets.cluster.open-cluster-management.io
      - manifestworkreplicasets.work.open-cluster-management.io
      - manifestworks.work.open-cluster-management.io
      - placementdecisions.cluster.open-cluster-management.io
      - placements.cluster.open-cluster-management.io
    verbs: [get, patch]
  - {apiGroups: [operator.open-cluster-management.io], resources: [clustermanagers], verbs: [list]}
  - {apiGroups: [""], resources: [namespaces], verbs: [get, create]}
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [managed-cluster-lease]
    verbs: [create, patch, delete]
  - apiGroups: [register.open-cluster-management.io]
    resources: [managedclusters/accept]
    verbs: [update]
  - apiGroups: [cluster.open-cluster-management.io]
    resources: [managedclustersets/join]
    resourceNames: [default]
    verbs: [create]
  - apiGroups: [cluster.open-cluster-management.io]
    resources: [managedclusters]
    verbs: [get, list, watch, create, patch]
  - apiGroups: [cluster.open-cluster-management.io]
    resources: [managedclustersets]
    verbs: [list, watch, create, update]
  - apiGroups: [cluster.open-cluster-management.io]
    resources: [managedclustersetbindings]
    verbs: [get, list, watch]
  - apiGroups: [cluster.open-cluster-management.io]
    resources: [addonplacementscores]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [cluster.open-cluster-management.io]
    resources:
      - addonplacementscores/status
      - managedclusters/status
      - managedclustersetbindings/status
      - managedclustersets/status
    verbs: [patch]
  - apiGroups: [addon.open-cluster-management.io]
    resources: [managedclusteraddons]
    verbs: [list, watch, create, patch, delete]
  - apiGroups: [work.open-cluster-management.io]
    resources: [manifestworks]
    verbs: [get, list, watch, create, update, patch, delete]
  - {apiGroups: [work.open-cluster-management.io], resources: [manifestworks/status], verbs: [patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: berth-hub}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth-hub}
subjects:
  - {kind: ServiceAccount, name: berth-hub, namespace: berth-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: berth-hub, namespace: berth-system}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [berth-hub]
    verbs: [get, update]
  # The CA, the join tokens and, beside OCM, the record of which clusters have joined.
  - {apiGroups: [""], resources: [secrets], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [berth-ca], verbs: [create, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: berth-hub, namespace: berth-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: berth-hub}
subjects:
  - {kind: ServiceAccount, name: berth-hub, namespace: berth-system}
