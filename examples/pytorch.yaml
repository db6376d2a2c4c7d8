# Distributed PyTorch: three ranks with a GPU each, which start together and restart together.
apiVersion: batch.volcano.sh/v1alpha1
kind: Job
metadata:
  name: pytorch
spec:
  schedulerName: berth
  plugins:
    pytorch: []  # Sets MASTER_ADDR, MASTER_PORT, WORLD_SIZE and RANK.
    svc: [--publish-not-ready-addresses]
  policies:
    - {events: [PodFailed, PodEvicted], action: RestartJob}
  tasks:
    - name: master
      replicas: 1
      template: &rank
        spec:
          restartPolicy: Never
          containers:
            - name: pytorch
              image: pytorch/pytorch:2.5.1-cuda12.4-cudnn9-runtime
              command:
                - python
                - -c
                - |
                  import torch
                  import torch.distributed as dist

                  dist.init_process_group("nccl")
                  model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(64, 1).cuda())
                  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
                  for step in range(200):
                      x = torch.randn(256, 64, device="cuda")
                      loss = (model(x) - x.sum(1, keepdim=True)).square().mean()
                      optimizer.zero_grad()
                      loss.backward()
                      optimizer.step()
                  print(f"rank {dist.get_rank()}: loss {loss.item():.4f}")
                  dist.destroy_process_group()
              resources:
                requests: {cpu: "2", memory: 4Gi}
                limits: {nvidia.com/gpu: 1}
              volumeMounts:
                - {name: shm, mountPath: /dev/shm}
          volumes:
            - name: shm
              emptyDir: {medium: Memory}
    - name: worker
      replicas: 2
      template: *rank
