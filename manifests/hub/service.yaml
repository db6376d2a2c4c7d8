# Managed clusters must reach this port through plain TCP: the hub ends TLS itself.
apiVersion: v1
kind: Service
metadata: {name: berth-hub, namespace: berth-system}
spec:
  selector: {app.kubernetes.io/name: berth-hub}
  ports:
    - {name: grpc, port: 9443, targetPort: grpc}
