# `berth join` adds the Secret berth-join, with the keys hub, cluster-name and token.
apiVersion: apps/v1
kind: Deployment
metadata: {name: berth-link, namespace: berth-system}
spec:
  replicas: 1
  # Only the leader is ready, so a rolling update would wait for ever.
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/name: berth-link}
  template:
    metadata:
      labels: {app.kubernetes.io/name: berth-link}
    spec:
      serviceAccountName: berth-link
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: link
          image: berth:0.1.0
          command: [berth, link]
          args:
            - --hub=$(HUB)
            - --cluster-name=$(CLUSTER_NAME)
            - --token-file=/var/run/berth/token
            - --listen-address=:8080
          env:
            - name: HUB
              valueFrom: {secretKeyRef: {name: berth-join, key: hub}}
            - name: CLUSTER_NAME
              valueFrom: {secretKeyRef: {name: berth-join, key: cluster-name}}
          volumeMounts:
            - {name: join, mountPath: /var/run/berth, readOnly: true}
          ports:
            - {name: monitor, containerPort: 8080}
          livenessProbe:
            httpGet: {path: /healthz, port: monitor}
          readinessProbe:
            httpGet: {path: /readyz, port: monitor}
          resources:
            requests: {cpu: 50m, memory: 64Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      volumes:
        - name: join
          secret: {secretName: berth-join}
