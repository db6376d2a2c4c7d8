# What the hub needs to give addons their hubPermissions.
apiVersion: v1
kind: Namespace
metadata: {name: berth-addon-accounts}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: berth-hub-registration, namespace: berth-addon-accounts}
rules:
  - {apiGroups: [""], resources: [serviceaccounts], verbs: [list, watch, create, delete]}
  - {apiGroups: [""], resources: [serviceaccounts/token], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: berth-hub-registration, namespace: berth-addon-accounts}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: berth-hub-registration}
subjects:
  - {kind: ServiceAccount, name: berth-hub, namespace: berth-system}
---
# RBAC cannot limit the hub to its own RoleBindings, so this does.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: berth-bind-addon-roles}
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [rbac.authorization.k8s.io]
        apiVersions: ["*"]
        resources: [rolebindings]
        operations: [CREATE, DELETE]
  matchConditions:
    - name: by-the-hub
      expression: request.userInfo.username == 'system:serviceaccount:berth-system:berth-hub'
  validations:
    - expression: "(object == null ? oldObject : object).metadata.name.startsWith('berth:addon:')"
      message: the hub writes only RoleBindings named berth:addon:*
      reason: Forbidden
    - expression: >-
        object == null ||
        (!(request.namespace in ['kube-system', 'berth-system', 'berth-addon-accounts']) &&
        object.?subjects.orValue([]).all(s,
          s.kind == 'ServiceAccount' && s.?namespace.orValue('') == 'berth-addon-accounts'))
      message: the hub binds roles only to addons' accounts, and outside the system's namespaces
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: berth-bind-addon-roles}
spec: {policyName: berth-bind-addon-roles, validationActions: [Deny]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: berth-hub-registration}
rules:
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [rolebindings]
    verbs: [list, watch, create, delete]
  # To allow only some roles in hubPermissions, list them here as resourceNames.
  - {apiGroups: [rbac.authorization.k8s.io], resources: [roles, clusterroles], verbs: [bind]}
  - {apiGroups: [addon.open-cluster-management.io], resources: [addontemplates], verbs: [list, watch]}
  - {apiGroups: [addon.open-cluster-management.io], resources: [managedclusteraddons/status], verbs: [patch]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [cluster-info], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: berth-hub-registration}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth-hub-registration}
subjects:
  - {kind: ServiceAccount, name: berth-hub, namespace: berth-system}
