# Every Pod also reads the Secret "millrace", which holds MILLRACE_DATABASE_URL, MILLRACE_SECRET_KEY and,
# for BullMQ workers, MILLRACE_REDIS_URL.
apiVersion: v1
kind: ConfigMap
metadata: { name: millrace, namespace: millrace }
data:
  MILLRACE_EXECUTOR: kubernetes
  MILLRACE_KUBERNETES_POD_TEMPLATE: /etc/millrace/pod.yaml
  MILLRACE_BASE_URL: https://millrace.example.com
---
apiVersion: v1
kind: ConfigMap
metadata: { name: pod-template, namespace: millrace }
data:
  pod.yaml: |
    apiVersion: v1
    kind: Pod
    spec:
      serviceAccountName: tasks
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: task
          image: registry.example.com/pipelines:1
          envFrom:
            - configMapRef: { name: millrace }
            - secretRef: { name: millrace }
          resources:
            requests: { cpu: 250m, memory: 256Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
