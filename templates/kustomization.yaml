apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - addon
  - placement.yaml
  - cluster-management-addon.yaml
components:
  - ../manifests/image
