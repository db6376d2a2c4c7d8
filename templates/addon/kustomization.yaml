apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - addon-template.yaml
patches:
  - {path: volcano-crds.yaml, target: {kind: AddOnTemplate}}
  - {path: agent.yaml, target: {kind: AddOnTemplate}}
  - {path: scheduler.yaml, target: {kind: AddOnTemplate}}
  - {path: koordinator-crds.yaml, target: {kind: AddOnTemplate}}
  - {path: batch-resources.yaml, target: {kind: AddOnTemplate}}
  - {path: node-agent.yaml, target: {kind: AddOnTemplate}}
