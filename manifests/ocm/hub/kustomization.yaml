# Berth's hub beside Open Cluster Management, which registers addons and guards its own kinds.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../hub
patches:
  - target: {name: berth-(addon-accounts|hub-registration|bind-addon-roles|bind-cluster-set|admit-cluster)}
    patch: |
      $patch: delete
      apiVersion: v1
      kind: Any
      metadata: {name: any}
