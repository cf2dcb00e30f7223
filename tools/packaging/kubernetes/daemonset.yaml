# SPDX-License-Identifier: GPL-2.0-only
#
# An example, which has not been run on a cluster. The pod loads nothing: on each node, install
# laws-dkms and put "laws" in /etc/modules-load.d/laws.conf. Until then laws_up is 0.
# The namespace must allow the "privileged" Pod Security level, for the host's namespaces.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: laws-exporter
  namespace: monitoring
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: laws-exporter
  template:
    metadata:
      labels:
        app.kubernetes.io/name: laws-exporter
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9747"
    spec:
      # The module answers only in the host's own network, pid and user namespaces.
      hostNetwork: true
      hostPID: true
      automountServiceAccountToken: false
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - operator: Exists
      containers:
        - name: laws-exporter
          # Built from the Containerfile beside this file.
          image: registry.example/laws
          # Whoever can reach the node can read this. For IPv6, write [$(HOST_IP)]:9747.
          args: ["--listen", "$(HOST_IP):9747"]
          env:
            - name: HOST_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.hostIP
          ports:
            - name: metrics
              containerPort: 9747
          readinessProbe:
            httpGet:
              path: /metrics
              port: metrics
          resources:
            requests:
              cpu: 10m
              memory: 32Mi
            limits:
              memory: 128Mi
          securityContext:
            # Kubernetes passes an added capability to no other user.
            runAsUser: 0
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
              # The exporter gives up SYS_ADMIN and SETPCAP once its perf events are open, before it
              # listens. Do not add SYS_PTRACE: as root, it would open every process on the node.
              add: [NET_ADMIN, SYSLOG, SYS_ADMIN, SETPCAP]
            seccompProfile:
              type: RuntimeDefault
          volumeMounts:
            # For the CPU quotas of other pods.
            - name: cgroups
              mountPath: /sys/fs/cgroup
              readOnly: true
      volumes:
        - name: cgroups
          hostPath:
            path: /sys/fs/cgroup
            type: Directory
