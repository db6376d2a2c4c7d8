# What Berth runs in each managed cluster: the patches in kustomization.yaml fill it in.
apiVersion: addon.open-cluster-management.io/v1alpha1
kind: AddOnTemplate
metadata:
  name: berth
spec:
  addonName: berth
  agentSpec:
    manifestConfigs: []
    workload:
      manifests: []
