# Unlike Berth's link, a klusterlet creates no namespace unasked, and may write only some kinds.
- op: add
  path: /spec/agentSpec/workload/manifests/0
  value:
    apiVersion: v1
    kind: Namespace
    metadata:
      name: berth-system
      annotations: {addon.open-cluster-management.io/deletion-orphan: ""}

# It outlasts the addon, because the klusterlet needs it to remove the rest.
- op: add
  path: /spec/agentSpec/workload/manifests/0
  value:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata:
      name: berth-klusterlet
      labels: {open-cluster-management.io/aggregate-to-work: "true"}
      annotations: {addon.open-cluster-management.io/deletion-orphan: ""}
    rules:
      - apiGroups: [admissionregistration.k8s.io]
        resources: [validatingadmissionpolicies, validatingadmissionpolicybindings]
        verbs: [get, list, watch, create, update, patch, delete]
      # For FleetJobs.
      - apiGroups: [batch.volcano.sh, scheduling.volcano.sh]
        resources: [jobs, podgroups]
        verbs: [get, list, watch, create, update, patch, delete]
