accelerators:
  - resource: nvidia.com/gpu
    kind: gpu
    modelLabels:
      - nvidia.com/gpu.product
      - cloud.google.com/gke-accelerator
      - eks.amazonaws.com/instance-gpu-name
      - karpenter.k8s.aws/instance-gpu-name
      - k8s.amazonaws.com/accelerator
      - karpenter.azure.com/sku-gpu-name
      - kubernetes.azure.com/accelerator
      - accelerator
    fractionalWhen:
      - {label: nvidia.com/gpu.product, contains: -MIG-}
      - {label: nvidia.com/gpu.product, contains: -SHARED}
      - {label: nvidia.com/gpu.replicas, except: ["0", "1"], unlessResource: nvidia.com/gpu.shared}
      - {label: nvidia.com/gpu.sharing-strategy, except: [none], unlessResource: nvidia.com/gpu.shared}
      - {label: cloud.google.com/gke-gpu-partition-size}
      - {label: cloud.google.com/gke-gpu-sharing-strategy}
  - resource: amd.com/gpu
    kind: gpu
    modelLabels:
      - amd.com/gpu.product-name
      - eks.amazonaws.com/instance-gpu-name
      - karpenter.k8s.aws/instance-gpu-name
      - karpenter.azure.com/sku-gpu-name
      - amd.com/gpu.device-id
    fractionalWhen:
      - {label: amd.com/compute-memory-partition, except: [spx_nps1]}
  - resource: gpu.intel.com/i915
    kind: gpu
    modelLabels: &intel-models [gpu.intel.com/product, gpu.intel.com/family]
    cardListLabels: &intel-cards [gpu.intel.com/gpu-numbers, gpu.intel.com/cards]
  - resource: gpu.intel.com/xe
    kind: gpu
    modelLabels: *intel-models
    cardListLabels: *intel-cards
  - resource: google.com/tpu
    kind: tpu
    modelLabels: [cloud.google.com/gke-tpu-accelerator]
