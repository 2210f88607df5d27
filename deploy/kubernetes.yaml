# NATS with JetStream, and agents that wait on it. docs/many-machines.md says how to use it.
apiVersion: v1
kind: Service
metadata:
  name: kneepoint-nats
spec:
  selector: {app.kubernetes.io/name: kneepoint-nats}
  ports:
    - {name: client, port: 4222}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: kneepoint-nats
spec:
  serviceName: kneepoint-nats
  selector:
    matchLabels: {app.kubernetes.io/name: kneepoint-nats}
  template:
    metadata:
      labels: {app.kubernetes.io/name: kneepoint-nats}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65534
        fsGroup: 65534
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: nats
          image: nats:2.10
          args: [--jetstream, --store_dir, /data, --http_port, "8222", --auth, $(TOKEN)]
          env:
            - name: TOKEN
              valueFrom:
                secretKeyRef: {name: kneepoint-nats, key: token}
          readinessProbe:
            httpGet: {path: /healthz, port: 8222}
            periodSeconds: 1
          resources:
            requests: {cpu: 250m, memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
  # Results that are on their way outlive a restart of the pod.
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 2Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: kneepoint-agent
spec:
  replicas: 4
  selector:
    matchLabels: {app.kubernetes.io/name: kneepoint-agent}
  template:
    metadata:
      labels: {app.kubernetes.io/name: kneepoint-agent}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65534
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: kneepoint-agent}
      containers:
        - name: agent
          # Built from deploy/Containerfile, and pushed to a registry of yours.
          image: kneepoint:0.3.0
          args: [agent, --nats, "nats://$(TOKEN)@kneepoint-nats:4222", --allow-host, $(TARGET)]
          env:
            - name: TOKEN
              valueFrom:
                secretKeyRef: {name: kneepoint-nats, key: token}
            # The host that these agents may load.
            - {name: TARGET, value: my-service}
          # No CPU limit: a throttled agent starts its VUs late.
          resources:
            requests: {cpu: "1", memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: plan-files, mountPath: /tmp}
      volumes:
        - name: plan-files
          emptyDir: {medium: Memory}
