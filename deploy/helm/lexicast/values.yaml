# As they stand, these give a trial: one pod, with its data on a volume.
# values-production.yaml gives the cluster mode. docs/kubernetes.md is the manual.

mode: embedded # or cluster
fullnameOverride: ""

# A pod runs REPOSITORY/TARGET:TAG, where TARGET is the Dockerfile's. `make images` builds them.
image:
  repository: localhost/lexicast
  tag: "" # by default, the chart's appVersion
  pullPolicy: IfNotPresent
  pullSecrets: [] # names

# Every secret is a key of a Secret that you make. One may be in a Secret of its own, as in
#   databaseUrl: {name: lexicast-db-app, key: uri}
secrets:
  # A trial may leave it empty. The chart then makes the admin and metrics keys, and lexicast makes
  # the pseudonym key on its volume.
  name: ""
  pseudonymKey: {key: secret}
  adminKey: {key: admin-key}
  metricsKey: {key: metrics-key}
  databaseUrl: {key: database-url}
  kafkaPassword: {key: kafka-password}

# Other settings of docs/operations.md, without LEXICAST_, such as RETENTION_DAYS: 365
settings: {}

# The trial.
embedded:
  resources:
    requests: {cpu: 500m, memory: 1Gi}
    limits: {memory: 6Gi}
  volume:
    existingClaim: ""
    storageClass: "" # by default, the cluster's
    size: 10Gi

# The cluster mode. Each service, and the trial, also takes `image`, a whole reference, and `pod`,
# which is laid over the `pod` below. Training is a child process of one replica of each inner
# service, and takes about 2 GB with 20 million events.
services:
  gateway:
    replicas: 2 # with autoscaling, the fewest
    maxReplicas: 8
    resources:
      requests: {cpu: 500m, memory: 512Mi, ephemeral-storage: 1Gi}
      limits: {memory: 2Gi}
  prefetch:
    replicas: 2
    maxReplicas: 4
    gpu: false
    resources:
      requests: {cpu: "1", memory: 2Gi, ephemeral-storage: 1Gi}
      limits: {memory: 6Gi}
  testpaper:
    replicas: 2
    maxReplicas: 4
    resources:
      requests: {cpu: "1", memory: 2Gi}
      limits: {memory: 6Gi}
  predictor:
    replicas: 2
    maxReplicas: 4
    gpu: false
    resources:
      requests: {cpu: "1", memory: 2Gi}
      limits: {memory: 6Gi}

kafka:
  servers: [] # host:port
  prefix: lexicast
  partitions: 8 # of new topics
  securityProtocol: PLAINTEXT # SSL, SASL_PLAINTEXT or SASL_SSL
  sasl:
    mechanism: SCRAM-SHA-512 # PLAIN or SCRAM-SHA-256
    username: lexicast
  tls:
    caSecret: "" # for brokers whose authority is not a public one
    caKey: ca.crt
    clientSecret: "" # with tls.crt and tls.key, for brokers that ask for a certificate

autoscaling:
  enabled: false
  cpuPercent: 70 # of the request
  scaleDownSeconds: 600
  lag:
    source: none # external (a metrics adapter) or keda
    messagesPerReplica: 1000
    prometheusUrl: "" # for keda

disruptionBudget:
  enabled: true
  maxUnavailable: 1

service:
  type: ClusterIP
  port: 8000
  annotations: {}

ingress:
  enabled: false
  className: ""
  host: ""
  tlsSecret: ""
  annotations: {}

# Each `from` and `to` is a list of NetworkPolicy peers. An empty one admits any.
networkPolicy:
  enabled: true
  clients:
    from: []
  prometheus:
    from:
      - namespaceSelector:
          matchLabels: {kubernetes.io/metadata.name: monitoring}
  dns:
    to: []
    ports: [53, 5353]
  database:
    to: []
    ports: [5432, 6432]
  kafka:
    to: []
    ports: [9092, 9093, 9094] # and those in kafka.servers
  https: # for word vectors, and for the keys at settings.OIDC_KEYS_URL
    to: []
    ports: [443]
  extraEgress: []

migration:
  command: migrate # or reconcile, once, after PostgreSQL is restored
  deadlineSeconds: 1800

training:
  enabled: true
  schedule: "0 3 * * *"
  timeZone: Etc/UTC
  deadlineSeconds: 21600

# Of the pods that migrate, start training and test.
jobs:
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 512Mi}

monitoring:
  enabled: false
  # A PodMonitor and a PrometheusRule; auto makes them if the cluster has those kinds.
  # Without them, the alerts are a ConfigMap.
  prometheusOperator: auto
  labels: {} # by which your Prometheus selects them
  interval: 15s
  dashboards:
    labels: {grafana_dashboard: "1"}
    annotations: {}

serviceAccount:
  existing: "" # by default, the chart makes one with no rights

pod:
  labels: {}
  annotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""
  runtimeClassName: ""
  securityContext:
    runAsUser: 10001
    runAsGroup: 10001
    fsGroup: 10001
  extraEnv: []
  extraVolumes: []
  extraVolumeMounts: []
  listenAddress: 0.0.0.0 # "::" where pods have only IPv6
  threads: 2 # for training, which would otherwise start one for each of the node's cores
  scratchSize: 12Gi # /tmp holds uploads as they are checked, and downloaded models
  startSeconds: 600 # the longest that a start may take
  # A pod that is ending serves on while routes to it are removed, then while it closes connections.
  preStopSeconds: 5
  drainSeconds: 10
