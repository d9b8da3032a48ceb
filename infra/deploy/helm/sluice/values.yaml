# docs/deploying.md explains these. Each one marked "required" has no safe default.

image:
  # Required: where you pushed the image that infra/deploy/Dockerfile builds.
  repository: ""
  # The default is the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

kafka:
  # Required: brokers, separated by commas.
  bootstrap: ""
  # Required: the schema registry's URL.
  registry: ""
  prefix: sluice
  # A Secret mounted at /etc/sluice/kafka, whose key client.properties is --kafka-config. Its other keys can be the
  # files that those properties name. A role's kafkaSecret replaces it, so that each can have a principal of its own.
  secret: ""

tls:
  # substrate: pod certificates from Substrate's two signers.
  # secrets: each role's tlsSecret, which has the keys tls-combined.pem and ca.crt.
  source: substrate
  # A role is spiffe://<trustDomain>/ns/<namespace>/sa/<its service account>.
  trustDomain: cluster.local

# SPIFFE IDs that may read from resolvers and edges, and hold gateways. The commands' pod is added if it is enabled.
operators: []

logFormat: json

# Every role below also takes:
#   serviceAccount   an existing one to run as. By default the chart makes one for the role
#   tlsSecret        required if tls.source is secrets. Not for topics
#   args             more flags, such as --max-tunnels=50000. Not for commands
#   javaOptions      more JVM options. Unless these say otherwise, the heap is 40% of the memory limit, and an edge's 60%
#   podLabels, podAnnotations, nodeSelector, tolerations, priorityClassName, volumes, volumeMounts

topics:
  # Turn this off if someone else makes the topics, from the output of `sluice topics --print`.
  enabled: true
  # This cannot change later.
  partitions: 8
  resources:
    requests: {cpu: 250m, memory: 512Mi}
    limits: {memory: 512Mi}

# No role has a CPU limit, because throttling delays revocations.
resolver:
  replicas: 2
  storage: {size: 20Gi, className: ""}
  resources:
    requests: {cpu: "1", memory: 4Gi}
    limits: {memory: 4Gi}

edge:
  replicas: 2
  storage: {size: 10Gi, className: ""}
  # SPIFFE IDs of enforcement points of your own, which may read policies.
  policyClients: []
  # Room for the 2,000,000 names that an edge admits. By its objects' sizes, a name takes about 600 bytes of heap, and
  # the longest valid one about 1,000. With less, the heap can run out before the edge sheds a stream.
  resources:
    requests: {cpu: 500m, memory: 4Gi}
    limits: {memory: 4Gi}

egress:
  replicas: 2
  maxStalenessSeconds: 60
  drainSeconds: 25
  # The Secret whose ca.crt verifies Actors. Substrate keeps this one in ate-system.
  actorCaSecret: actor-id-ca-certs
  # A Secret whose tls-combined.pem is the interception CA's key and certificate. Without it, https rules deny.
  interceptCaSecret: ""
  # The ate-api that mints Actor JWTs, usually api.ate-system.svc:443.
  ateApi: ""
  # NAME: HOST:PORT, for each provider of ate-secret://NAME/...
  credentialProviders: {}
  resources:
    requests: {cpu: "1", memory: 2Gi}
    limits: {memory: 2Gi}

ingress:
  enabled: false
  replicas: 2
  drainSeconds: 25
  # Required: SPIFFE IDs that may reach every Actor.
  callers: []
  ateApi: api.ate-system.svc:443
  # Workers and ate-api accept one identity as the router, and this is Substrate's stock one, in ate-system.
  serviceAccount: atenet-router
  resources:
    requests: {cpu: "1", memory: 2Gi}
    limits: {memory: 2Gi}

bridge:
  enabled: false
  # One publishes, and the other stands by.
  replicas: 2
  # Required: postgres://USER@HOST:PORT/DATABASE, with no password.
  database: ""
  # A Secret mounted at /etc/sluice/database, whose key password is the password. It can also hold an sslrootcert.
  databaseSecret: ""
  resources:
    requests: {cpu: 500m, memory: 2Gi}
    limits: {memory: 2Gi}

# An idle pod in which `kubectl exec` runs sluice commands. Whoever may do that can change any policy.
commands:
  enabled: false
  resources:
    requests: {cpu: 10m, memory: 64Mi}
    limits: {memory: 1Gi}

monitoring:
  # These two need the Prometheus Operator.
  podMonitor: false
  prometheusRule: false
  # A ConfigMap labelled grafana_dashboard, for Grafana's sidecar.
  dashboard: false
  # Labels by which your Prometheus selects its monitors and rules.
  labels: {}
