{{/*
The pod of every role. Beside root and role, it takes:
  args      the command line, as YAML. With none, the pod idles
  env       more variables
  ports     names and numbers of the ports on which it serves, with a certificate that names its Services
  admin     the admin port, if it has one
  kafka     whether it uses Kafka
  secrets   Secrets to mount, by folder
  grace     seconds that it needs to stop
  drains    whether it carries traffic through a Service
  heap      the heap's share of the memory limit, in percent, if not 40
*/}}
{{- define "sluice.pod" -}}
{{- $values := .root.Values -}}
{{- $own := index $values .role -}}
{{- $job := eq .role "topics" -}}
{{- range $own.args -}}
  {{- if hasPrefix "--insecure" . -}}
    {{- fail (printf "%s.args has --insecure, but this chart always uses mutual TLS" $.role) -}}
  {{- end -}}
{{- end -}}
{{- $secrets := deepCopy (.secrets | default dict) -}}
{{- $env := deepCopy (.env | default dict) -}}
{{- $_ := set $env "SLUICE_JAVA_OPTS" (printf "-XX:MaxRAMPercentage=%d %s" (.heap | default 40) ($own.javaOptions | default "") | trim) -}}
{{- if .kafka -}}
  {{- $_ = set $env "SLUICE_BOOTSTRAP" (required "set kafka.bootstrap to Kafka's brokers" $values.kafka.bootstrap) -}}
  {{- $_ = set $env "SLUICE_REGISTRY" (required "set kafka.registry to the schema registry's URL" $values.kafka.registry) -}}
  {{- $_ = set $env "SLUICE_PREFIX" $values.kafka.prefix -}}
  {{- with $own.kafkaSecret | default $values.kafka.secret -}}
    {{- $_ = set $secrets "/etc/sluice/kafka" . -}}
    {{- $_ = set $env "SLUICE_KAFKA_CONFIG" "/etc/sluice/kafka/client.properties" -}}
  {{- end -}}
{{- end -}}
{{- if not $job -}}
  {{- $_ = set $env "SLUICE_TLS_CA" "/run/servicedns.podcert.ate.dev/trust-bundle.pem" -}}
  {{- $_ = set $env "SLUICE_TLS_CERT" (printf "/run/%s.podcert.ate.dev/credential-bundle.pem" (empty .ports | ternary "podidentity" "servicedns")) -}}
{{- end -}}
{{- if .ports -}}
  {{- $_ = set $env "SLUICE_CLIENT_CA" "/run/podidentity.podcert.ate.dev/trust-bundle.pem" -}}
{{- end -}}
{{- if .admin -}}
  {{- /* The default is loopback, which neither the kubelet nor Prometheus can reach. */ -}}
  {{- $_ = set $env "SLUICE_ADMIN" (print "0.0.0.0:" .admin) -}}
  {{- $_ = set $env "SLUICE_LOG_FORMAT" $values.logFormat -}}
{{- end -}}
metadata:
  labels:
    {{- merge (include "sluice.labels" . | fromYaml) ($own.podLabels | default dict) | toYaml | nindent 4 }}
  {{- with $own.podAnnotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- if $job }}
  restartPolicy: Never
  {{- end }}
  {{- /* The job runs before the chart's service accounts exist, and needs no identity. */}}
  {{- if or (not $job) $own.serviceAccount }}
  serviceAccountName: {{ include "sluice.serviceAccount" . }}
  {{- end }}
  automountServiceAccountToken: false
  # Otherwise each Service named sluice-* would add SLUICE_ variables.
  enableServiceLinks: false
  terminationGracePeriodSeconds: {{ .grace }}
  securityContext:
    runAsNonRoot: true
    runAsUser: 65532
    runAsGroup: 65532
    fsGroup: 65532
    fsGroupChangePolicy: OnRootMismatch
    seccompProfile: {type: RuntimeDefault}
  {{- with $values.image.pullSecrets }}
  imagePullSecrets:
    {{- range . }}
    - name: {{ quote . }}
    {{- end }}
  {{- end }}
  {{- with pick $own "nodeSelector" "tolerations" "priorityClassName" }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
  {{- if .admin }}
  topologySpreadConstraints:
    {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
    - topologyKey: {{ . }}
      maxSkew: 1
      whenUnsatisfiable: ScheduleAnyway
      labelSelector:
        matchLabels:
          {{- include "sluice.selector" $ | nindent 10 }}
    {{- end }}
  {{- end }}
  containers:
    - name: {{ .role }}
      image: {{ printf "%s:%s" (required "set image.repository to where you pushed Sluice's image" $values.image.repository) ($values.image.tag | default .root.Chart.AppVersion) | quote }}
      imagePullPolicy: {{ $values.image.pullPolicy }}
      {{- if .args }}
      args:
        {{- concat (fromYamlArray .args) ($own.args | default list) | toYaml | nindent 8 }}
      {{- else }}
      command: [sleep, infinity]
      {{- end }}
      env:
        - name: POD_NAME
          valueFrom: {fieldRef: {fieldPath: metadata.name}}
        {{- range $name, $value := $env }}
        - {name: {{ $name }}, value: {{ quote $value }}}
        {{- end }}
      {{- if .admin }}
      ports:
        - {name: admin, containerPort: {{ .admin }}}
        {{- range $name, $port := .ports }}
        - {name: {{ $name }}, containerPort: {{ $port }}}
        {{- end }}
      # The admin port opens before any state is restored, so a long restore is unready but alive.
      startupProbe:
        httpGet: {path: /healthz, port: admin}
        periodSeconds: 2
        failureThreshold: 60
      livenessProbe:
        httpGet: {path: /healthz, port: admin}
        timeoutSeconds: 5
        failureThreshold: 6
      readinessProbe:
        httpGet: {path: /readyz, port: admin}
        periodSeconds: 2
        timeoutSeconds: 2
      {{- end }}
      {{- if .drains }}
      # A gateway stops accepting at SIGTERM, and nodes take a moment to stop sending it connections.
      lifecycle:
        preStop:
          sleep: {seconds: 5}
      {{- end }}
      resources:
        {{- toYaml $own.resources | nindent 8 }}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: {drop: [ALL]}
      volumeMounts:
        - {name: tmp, mountPath: /tmp}
        - {name: state, mountPath: /var/lib/sluice}
        {{- if not $job }}
        - {name: servicedns, mountPath: /run/servicedns.podcert.ate.dev, readOnly: true}
        - {name: podidentity, mountPath: /run/podidentity.podcert.ate.dev, readOnly: true}
        {{- end }}
        {{- range $folder, $secret := $secrets }}
        - {name: {{ base $folder }}, mountPath: {{ $folder }}, readOnly: true}
        {{- end }}
        {{- with $own.volumeMounts }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
  volumes:
    # RocksDB and Netty unpack their native libraries here.
    - {name: tmp, emptyDir: {}}
    {{- if not $own.storage }}
    - {name: state, emptyDir: {}}
    {{- end }}
    {{- if not $job }}
    {{- /* The signer of serving certificates never answers a pod that no Service selects. */}}
    {{- include "sluice.certificates" (dict "root" .root "role" .role "signer" "servicedns" "key" .ports) | nindent 4 }}
    {{- include "sluice.certificates" (dict "root" .root "role" .role "signer" "podidentity" "key" true) | nindent 4 }}
    {{- end }}
    {{- range $folder, $secret := $secrets }}
    - {name: {{ base $folder }}, secret: {secretName: {{ quote $secret }}, defaultMode: 0440}}
    {{- end }}
    {{- with $own.volumes }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- end -}}

{{/* The volume with one signer's roots and, if key is set, a certificate from it. */}}
{{- define "sluice.certificates" -}}
- name: {{ .signer }}
  projected:
    defaultMode: 0440
    sources:
      {{- if eq .root.Values.tls.source "substrate" }}
      - clusterTrustBundle:
          signerName: {{ .signer }}.podcert.ate.dev/identity
          labelSelector: {matchLabels: {podcert.ate.dev/canarying: live}}
          path: trust-bundle.pem
      {{- if .key }}
      - podCertificate:
          signerName: {{ .signer }}.podcert.ate.dev/identity
          keyType: ECDSAP256
          credentialBundlePath: credential-bundle.pem
      {{- end }}
      {{- else }}
      - secret:
          name: {{ required (printf "set %s.tlsSecret, since tls.source is secrets" .role) (index .root.Values .role).tlsSecret | quote }}
          items:
            - {key: ca.crt, path: trust-bundle.pem}
            - {key: tls-combined.pem, path: credential-bundle.pem}
      {{- end }}
{{- end -}}
