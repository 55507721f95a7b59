# Whoever can make a Job can read every Secret in its namespace, so Millrace has one to itself.
apiVersion: v1
kind: Namespace
metadata:
  name: millrace
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: scheduler, namespace: millrace }
---
# For workers and task Pods, which need nothing of Kubernetes. Bind your cloud's identity to this one.
apiVersion: v1
kind: ServiceAccount
metadata: { name: tasks, namespace: millrace }
automountServiceAccountToken: false
---
# All that the kubernetes executor does. Without that executor, leave this and its binding out.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: scheduler, namespace: millrace }
rules:
  - { apiGroups: [batch], resources: [jobs], verbs: [create, list, delete] }
  - { apiGroups: [""], resources: [pods], verbs: [list] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: scheduler, namespace: millrace }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: scheduler }
subjects:
  - { kind: ServiceAccount, name: scheduler, namespace: millrace }
