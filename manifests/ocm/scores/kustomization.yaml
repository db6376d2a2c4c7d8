# Berth's addon for an Open Cluster Management hub without `berth hub`: agents write their own scores.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../addon
  - rbac.yaml
patches:
  - target: {kind: AddOnTemplate}
    patch: |
      - op: add
        path: /spec/registration
        value:
          - type: KubeClient
            kubeClient:
              hubPermissions:
                - {type: CurrentCluster, currentCluster: {clusterRoleName: berth-score-writer}}
