# The fields that the scheduler reads, by kind. A snapshot saves only these, and files are checked
# against them. A leaf is text, integer, bool, map (of text), counts (a map of integers) or any; "a|b"
# is one of those words; a list gives the shape of its items. A mapping with "*" has no other fields.
metadata:
  name: text
  namespace: text
  uid: text
  generation: integer
  creationTimestamp: text
  deletionTimestamp: text
  labels: map
  annotations: map
  ownerReferences: [{kind: text, name: text, uid: text, controller: bool}]

Node:
  spec:
    unschedulable: bool
    taints: [{key: text, value: text, effect: NoSchedule|PreferNoSchedule|NoExecute}]
  status:
    allocatable: map
    capacity: map
    conditions: [{type: text, status: text}]
    images: [{names: [text], sizeBytes: integer}]

Pod:
  spec:
    schedulerName: text
    nodeName: text
    priority: integer
    priorityClassName: text
    preemptionPolicy: Never|PreemptLowerPriority
    hostNetwork: bool
    schedulingGates: [{name: text}]
    overhead: map
    resources: &resources {requests: map, limits: map, claims: any, "*": none}
    containers: &containers
      - name: text
        image: text
        restartPolicy: text
        resources: *resources
        ports: [{containerPort: integer, hostPort: integer, hostIP: text, protocol: text}]
    initContainers: *containers
    volumes: [{name: text, persistentVolumeClaim: {claimName: text}, ephemeral: {}}]
    resourceClaims: &claims [{name: text, resourceClaimName: text}]
    nodeSelector: map
    tolerations:
      - {key: text, operator: text, value: text, effect: NoSchedule|PreferNoSchedule|NoExecute}
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution: &node-selector
          nodeSelectorTerms:
            - &node-term
              matchExpressions: &expressions [{key: text, operator: text, values: [text]}]
              matchFields: *expressions
        preferredDuringSchedulingIgnoredDuringExecution: [{weight: integer, preference: *node-term}]
      podAffinity: &pod-affinity
        requiredDuringSchedulingIgnoredDuringExecution:
          - &pod-term
            topologyKey: text
            labelSelector: &selector {matchLabels: map, matchExpressions: *expressions, "*": none}
            namespaces: [text]
            namespaceSelector: *selector
            matchLabelKeys: [text]
            mismatchLabelKeys: [text]
        preferredDuringSchedulingIgnoredDuringExecution:
          - {weight: integer, podAffinityTerm: *pod-term}
      podAntiAffinity: *pod-affinity
    topologySpreadConstraints:
      - topologyKey: text
        maxSkew: integer
        minDomains: integer
        whenUnsatisfiable: DoNotSchedule|ScheduleAnyway
        labelSelector: *selector
        matchLabelKeys: [text]
        nodeAffinityPolicy: Honor|Ignore
        nodeTaintsPolicy: Honor|Ignore
  status:
    phase: text
    conditions: [{type: text, status: text, reason: text}]
    containerStatuses: &statuses
      - name: text
        resources: *resources
        allocatedResources: map
        state: {running: {startedAt: text}}
    initContainerStatuses: *statuses
    resourceClaimStatuses: *claims

PodGroup:
  spec:
    minMember: integer
    minTaskMember: counts
    minResources: map
    queue: text
    priorityClassName: text
    networkTopology: {mode: hard|soft, highestTierAllowed: integer, highestTierName: text}
    subGroupPolicy: any
  status: {phase: text}

Queue:
  spec:
    weight: integer
    priority: integer
    reclaimable: bool
    parent: text
    capability: map
    deserved: map
    guarantee: {resource: map, "*": none}
    affinity:
      nodeGroupAffinity: &node-groups
        requiredDuringSchedulingIgnoredDuringExecution: [text]
        preferredDuringSchedulingIgnoredDuringExecution: [text]
      nodeGroupAntiAffinity: *node-groups
  status: {state: text}

HyperNode:
  spec:
    tier: integer
    tierName: text
    members:
      - type: Node|HyperNode
        selector: {exactMatch: {name: text}, regexMatch: {pattern: text}, labelMatch: *selector}

NodeMetric:
  spec: {metricCollectPolicy: {reportIntervalSeconds: integer}}
  status:
    updateTime: text
    nodeMetric:
      nodeUsage: &usage {resources: map, devices: any, "*": none}
      aggregatedNodeUsages: [{duration: text, usage: {avg: *usage}}]

Namespace: {}
PriorityClass: {value: integer, globalDefault: bool, preemptionPolicy: Never|PreemptLowerPriority}
PodDisruptionBudget:
  spec: {selector: *selector}
  status: {observedGeneration: integer, disruptionsAllowed: integer, disruptedPods: map}
Service: {spec: {selector: map}}
ReplicationController: {spec: {selector: map}}
ReplicaSet: {spec: {selector: *selector}}
StatefulSet: {spec: {selector: *selector}}

PersistentVolumeClaim:
  spec:
    <<: &traits {storageClassName: text, accessModes: [text], volumeMode: text}
    resources: *resources
    selector: *selector
    volumeName: text
  status: {phase: text}
PersistentVolume:
  spec:
    <<: *traits
    capacity: map
    claimRef: {namespace: text, name: text}
    nodeAffinity: {required: *node-selector}
    csi: {driver: text}
    awsElasticBlockStore: {}
    gcePersistentDisk: {}
    azureDisk: {}
  status: {phase: text}
StorageClass:
  provisioner: text
  volumeBindingMode: Immediate|WaitForFirstConsumer
  allowedTopologies: [{matchLabelExpressions: [{key: text, values: [text]}]}]
CSINode: {spec: {drivers: [{name: text, allocatable: {count: integer}}]}}
CSIDriver: {spec: {storageCapacity: bool}}
CSIStorageCapacity:
  {storageClassName: text, nodeTopology: *selector, capacity: text, maximumVolumeSize: text}
ResourceClaim: {status: {allocation: {nodeSelector: *node-selector}}}
