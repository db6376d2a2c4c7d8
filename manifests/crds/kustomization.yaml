apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - addondeploymentconfigs.yaml
  - addonplacementscores.yaml
  - addontemplates.yaml
  - clustermanagementaddons.yaml
  - fleetjobs.yaml
  - fleetqueries.yaml
  - managedclusteraddons.yaml
  - managedclusters.yaml
  - managedclustersetbindings.yaml
  - managedclustersets.yaml
  - manifestworkreplicasets.yaml
  - manifestworks.yaml
  - placementdecisions.yaml
  - placements.yaml
