# Four small pods that share cards by memory. The nodes need Volcano's device plugin, which offers
# volcano.sh/gpu-memory. Each pod starts as soon as it fits, and a failed one is run again alone.
apiVersion: batch.volcano.sh/v1alpha1
kind: Job
metadata:
  name: shared-gpu
spec:
  schedulerName: berth
  minAvailable: 1
  minSuccess: 4
  maxRetry: 6
  plugins:
    env: []  # Sets VC_TASK_INDEX.
  policies:
    - {event: PodFailed, action: RestartPod}
  tasks:
    - name: trial
      replicas: 4
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: trial
              image: nvidia/cuda:12.4.1-base-ubuntu22.04
              command: [sh, -c, 'echo "trial $VC_TASK_INDEX" && nvidia-smi -L']
              resources:
                requests: {cpu: 500m, memory: 1Gi}
                limits: {volcano.sh/gpu-memory: 4096}
