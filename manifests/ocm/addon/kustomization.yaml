# Berth's addon, for a hub whose addons Open Cluster Management delivers.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../../templates
patches:
  - {path: klusterlet.yaml, target: {kind: AddOnTemplate}}
