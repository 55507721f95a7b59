# For the bullmq executor; leave it out otherwise. A worker listens on no port: the scheduler goes by its heartbeats.
apiVersion: apps/v1
kind: Deployment
metadata: { name: worker, namespace: millrace }
spec:
  replicas: 2
  selector:
    matchLabels: { app: millrace-worker }
  template:
    metadata:
      labels: { app: millrace-worker }
    spec:
      serviceAccountName: tasks
      enableServiceLinks: false
      # How long running tasks get to finish. Those that are cut off run again.
      terminationGracePeriodSeconds: 3600
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: worker
          image: registry.example.com/pipelines:1
          args: [millrace, worker, --queues, default, --concurrency, "16"]
          envFrom:
            - configMapRef: { name: millrace }
            - secretRef: { name: millrace }
          resources:
            requests: { cpu: "1", memory: 1Gi }
            limits: { memory: 4Gi }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
