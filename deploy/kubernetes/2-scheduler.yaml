# Both replicas serve the UI and the API. One schedules, and the other stands by.
apiVersion: apps/v1
kind: Deployment
metadata: { name: scheduler, namespace: millrace }
spec:
  replicas: 2
  selector:
    matchLabels: { app: millrace-scheduler }
  template:
    metadata:
      labels: { app: millrace-scheduler }
    spec:
      serviceAccountName: scheduler
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app: millrace-scheduler }
      containers:
        - name: scheduler
          image: registry.example.com/pipelines:1
          envFrom:
            - configMapRef: { name: millrace }
            - secretRef: { name: millrace }
          ports:
            - { name: http, containerPort: 8080 }
          # These ask nothing of the database: Millrace rides out its outages, and a restart would not end one.
          startupProbe:
            httpGet: &alive
              path: /api/v2/version
              port: http
              httpHeaders: [{ name: Host, value: localhost }]
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe: { httpGet: *alive, timeoutSeconds: 5 }
          livenessProbe: { httpGet: *alive, timeoutSeconds: 5, failureThreshold: 6 }
          resources:
            requests: { cpu: 500m, memory: 512Mi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: pod-template, mountPath: /etc/millrace, readOnly: true }
      volumes:
        - name: pod-template
          configMap: { name: pod-template }
---
apiVersion: v1
kind: Service
metadata: { name: web, namespace: millrace }
spec:
  selector: { app: millrace-scheduler }
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: scheduler, namespace: millrace }
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: millrace-scheduler }
