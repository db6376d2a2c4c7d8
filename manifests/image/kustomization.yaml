# Berth's image, for the hub, the link and the addon alike.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
images:
  - name: berth
    newName: berth
    newTag: 0.1.0
