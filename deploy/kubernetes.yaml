# NATS with TLS and a token, and agents that wait on it. docs/many-machines.md says how to make the two secrets.
apiVersion: v1
kind: Service
metadata:
  name: kneepoint-nats
spec:
  selector: {app.kubernetes.io/name: kneepoint-nats}
  ports:
    - {name: client, port: 4222}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: kneepoint-nats
data:
  nats.conf: |
    authorization { token: $TOKEN }
    tls { cert_file: /tls/tls.crt, key_file: /tls/tls.key }
    http_port: 8222
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: kneepoint-nats
spec:
  # Two servers at once would each have some of the agents.
  strategy: {type: Recreate}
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
          args: [--config, /config/nats.conf]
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
            - {name: config, mountPath: /config, readOnly: true}
            - {name: tls, mountPath: /tls, readOnly: true}
      volumes:
        - name: config
          configMap: {name: kneepoint-nats}
        - name: tls
          secret: {secretName: kneepoint-nats-tls}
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
          args:
            - agent
            - --nats=tls://kneepoint-nats:4222
            - --nats-ca=/nats/tls.crt
            - --nats-token-file=/nats/token
            - --allow-host=$(TARGET)
          env:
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
            - {name: nats, mountPath: /nats, readOnly: true}
      volumes:
        - name: nats
          projected:
            sources:
              - secret: {name: kneepoint-nats}
              # The certificate alone, without its key.
              - secret:
                  name: kneepoint-nats-tls
                  items: [{key: tls.crt, path: tls.crt}]
        - name: plan-files
          emptyDir: {medium: Memory}
