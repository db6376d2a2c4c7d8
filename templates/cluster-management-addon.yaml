apiVersion: addon.open-cluster-management.io/v1alpha1
kind: ClusterManagementAddOn
metadata:
  name: berth
spec:
  addOnMeta:
    displayName: Berth
    description: Reports free GPUs, TPUs, CPU and memory, and schedules gangs.
  supportedConfigs:
    - group: addon.open-cluster-management.io
      resource: addontemplates
      defaultConfig: {name: berth}
    - {group: addon.open-cluster-management.io, resource: addondeploymentconfigs}
  installStrategy:
    type: Placements
    placements:
      - {namespace: berth-system, name: berth}
