apiVersion: apps/v1
kind: Deployment
metadata: {name: berth-hub, namespace: berth-system}
spec:
  replicas: 1
  # Only the leader is ready, so a rolling update would wait for ever.
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/name: berth-hub}
  template:
    metadata:
      labels: {app.kubernetes.io/name: berth-hub}
    spec:
      serviceAccountName: berth-hub
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: hub
          image: berth:0.1.0
          command: [berth, hub]
          args:
            - --grpc-address=:9443
            - --listen-address=:8080
            - --rest-address=127.0.0.1:8081
          ports:
            - {name: grpc, containerPort: 9443}
            - {name: monitor, containerPort: 8080}
            - {name: rest, containerPort: 8081}
          livenessProbe:
            httpGet: {path: /healthz, port: monitor}
          readinessProbe:
            httpGet: {path: /readyz, port: monitor}
          resources:
            requests: {cpu: 50m, memory: 128Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
