apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - addon-template.yaml
  - placement.yaml
  - cluster-management-addon.yaml
