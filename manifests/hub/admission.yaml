# The permissions that Open Cluster Management asks for, enforced without a webhook.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: berth-bind-cluster-set}
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [cluster.open-cluster-management.io]
        apiVersions: ["*"]
        resources: [managedclustersetbindings]
        operations: [CREATE, UPDATE]
  validations:
    - expression: >-
        (oldObject != null && oldObject.spec.clusterSet == object.spec.clusterSet) ||
        authorizer.group('cluster.open-cluster-management.io').resource('managedclustersets')
        .subresource('bind').name(object.spec.clusterSet).check('create').allowed()
      message: binding a cluster set needs the right to create managedclustersets/bind for it
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: berth-bind-cluster-set}
spec: {policyName: berth-bind-cluster-set, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: berth-admit-cluster}
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [cluster.open-cluster-management.io]
        apiVersions: ["*"]
        resources: [managedclusters]
        operations: [CREATE, UPDATE]
  variables:
    - name: versions
      expression: "[oldObject == null ? dyn({}) : oldObject, object]"
    - name: sets
      expression: >-
        variables.versions.map(v,
          v.?metadata.?labels[?'cluster.open-cluster-management.io/clusterset'].orValue(''))
    - name: accepted
      expression: variables.versions.map(v, v.?spec.?hubAcceptsClient.orValue(false))
    - name: joins
      expression: variables.versions.map(v, v.?metadata.?annotations[?'berth.sh/join-id'].orValue(''))
  validations:
    - expression: >-
        variables.sets[0] == variables.sets[1] || variables.sets.all(name, name == '' ||
        authorizer.group('cluster.open-cluster-management.io').resource('managedclustersets')
        .subresource('join').name(name).check('create').allowed())
      message: moving a cluster needs the right to create managedclustersets/join for both sets
      reason: Forbidden
    - expression: >-
        (variables.accepted[0] == variables.accepted[1] && variables.joins[0] == variables.joins[1]) ||
        authorizer.group('register.open-cluster-management.io').resource('managedclusters')
        .subresource('accept').name(object.metadata.name).check('update').allowed()
      message: accepting a cluster needs the right to update managedclusters/accept for it
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: berth-admit-cluster}
spec: {policyName: berth-admit-cluster, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: berth-issue-token}
spec:
  matchConstraints:
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: berth-system}
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [secrets], operations: [CREATE, UPDATE]}
  validations:
    - expression: >-
        object.?type.orValue('') != 'berth.sh/join-token' ||
        authorizer.group('register.open-cluster-management.io').resource('managedclusters')
        .subresource('accept').name(object.metadata.?annotations[?'berth.sh/cluster'].orValue(''))
        .check('update').allowed()
      message: a join token needs the right to update managedclusters/accept for its cluster
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: berth-issue-token}
spec: {policyName: berth-issue-token, validationActions: [Deny]}
