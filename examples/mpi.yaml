# MPI over SSH. The master starts once both workers accept connections, and the Job ends with it.
apiVersion: batch.volcano.sh/v1alpha1
kind: Job
metadata:
  name: mpi
spec:
  schedulerName: berth
  plugins:
    mpi: []  # Sets MPI_HOST on the master, and gives every pod the Job's SSH key.
  policies:
    - {events: [PodFailed, PodEvicted], action: RestartJob}
  tasks:
    - name: master
      replicas: 1
      dependsOn: {name: [worker]}
      policies:
        - {event: TaskCompleted, action: CompleteJob}
      template:
        spec:
          restartPolicy: OnFailure
          containers:
            - name: mpi
              image: volcanosh/example-mpi:0.0.3
              command: [sh, -c, 'mpiexec --allow-run-as-root --host "$MPI_HOST" -np 2 hostname']
              resources:
                requests: {cpu: 500m, memory: 256Mi}
    - name: worker
      replicas: 2
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: mpi
              image: volcanosh/example-mpi:0.0.3
              command: [sh, -c, mkdir -p /run/sshd && exec /usr/sbin/sshd -D]
              readinessProbe:
                tcpSocket: {port: 22}
              resources:
                requests: {cpu: "1", memory: 512Mi}
