# Selects every cluster for Berth's addon, reachable or not.
apiVersion: cluster.open-cluster-management.io/v1beta2
kind: ManagedClusterSetBinding
metadata: {name: global, namespace: berth-system}
spec: {clusterSet: global}
---
apiVersion: cluster.open-cluster-management.io/v1beta1
kind: Placement
metadata: {name: berth, namespace: berth-system}
spec:
  clusterSets: [global]
  tolerations:
    - operator: Exists
