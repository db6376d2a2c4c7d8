# berth-hub and berth-addon take the same values, so that one file serves both.

# The whole reference, such as registry.example.com/berth:0.1.0. Empty for the one in the manifests.
image: ""

# Merged into the hub's Service, which managed clusters dial.
service:
  annotations: {}
  # For example {type: LoadBalancer, loadBalancerSourceRanges: [10.0.0.0/8]}.
  spec: {}
