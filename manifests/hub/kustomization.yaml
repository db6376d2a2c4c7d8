apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - rbac.yaml
  - rbac-addons.yaml
  - rbac-placement.yaml
  - admission.yaml
  - registration.yaml
  - service.yaml
  - deployment.yaml
components:
  - ../image
