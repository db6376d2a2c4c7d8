# JAX on a 4x4 slice of TPU v5e: four hosts with four chips each. Berth keeps the four pods inside
# one slice, and starts none of them until a whole slice is free.
apiVersion: batch.volcano.sh/v1alpha1
kind: Job
metadata:
  name: tpu
spec:
  schedulerName: berth
  plugins:
    svc: [--publish-not-ready-addresses]
  policies:
    - {events: [PodFailed, PodEvicted], action: RestartJob}
  tasks:
    - name: host
      replicas: 4
      template:
        spec:
          restartPolicy: Never
          nodeSelector:
            cloud.google.com/gke-tpu-accelerator: tpu-v5-lite-podslice
            cloud.google.com/gke-tpu-topology: 4x4
          tolerations:
            - {key: google.com/tpu, operator: Exists, effect: NoSchedule}
          containers:
            - name: jax
              image: python:3.11
              command:
                - sh
                - -c
                - |
                  pip install 'jax[tpu]' &&
                  python -c 'import jax; print(jax.device_count(), "chips in the slice")'
              env:
                - name: TPU_WORKER_ID
                  valueFrom:
                    fieldRef: {fieldPath: "metadata.annotations['volcano.sh/task-index']"}
                - name: TPU_WORKER_HOSTNAMES
                  valueFrom:
                    configMapKeyRef: {name: tpu-svc, key: VC_HOST_HOSTS}
              resources:
                requests: {cpu: "4", memory: 16Gi}
                limits: {google.com/tpu: 4}
