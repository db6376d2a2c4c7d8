apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - addonplacementscores.yaml
  - addontemplates.yaml
  - clustermanagementaddons.yaml
  - managedclusteraddons.yaml
  - managedclusters.yaml
  - managedclustersetbindings.yaml
  - managedclustersets.yaml
  - manifestworks.yaml
  - placementdecisions.yaml
  - placements.yaml
