actions: enqueue, allocate, preempt, backfill
tiers:
  - plugins:
      - name: priority
      - name: gang
        enablePreemptable: false
        enableReclaimable: false
      - name: conformance
  - plugins:
      - name: predicates
      - name: proportion
      - name: packing
      - name: nodeorder
        arguments:
          leastrequested.weight: 0
          balancedresource.weight: 0
          imagelocality.weight: 0
          podtopologyspread.defaults: false
      - name: deviceshare
        arguments:
          deviceshare.GPUSharingEnable: true
          deviceshare.GPUNumberEnable: true
      - name: network-topology-aware
        arguments:
          hypernode.binpack.normal-pod.enable: false
