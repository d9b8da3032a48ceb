{{- define "sluice.edge.args" -}}
- edge
- --state-dir=/var/lib/sluice/edge
- --allow-policy-client={{ include "sluice.identity" (dict "root" .root "role" "egress") }}
{{- range .root.Values.edge.policyClients }}
- {{ print "--allow-policy-client=" . | quote }}
{{- end }}
{{- if .root.Values.ingress.enabled }}
- --allow-binding-client={{ include "sluice.identity" (dict "root" .root "role" "ingress") }}
{{- end }}
{{- include "sluice.operatorFlags" .root }}
{{- end -}}

{{- $role := dict "root" . "role" "edge" "ports" (dict "grpc" 7702) -}}
{{- /* Subscriptions are on the heap, and the store takes little beside it. */ -}}
{{- $pod := dict "args" (include "sluice.edge.args" $role) "admin" 7712 "kafka" true "grace" 20 "heap" 60 -}}
{{ include "sluice.workload" (merge $pod $role) }}
---
# Headless, because a gateway chooses among the edges itself, and leaves one that lags. Unready edges are listed
# too: `sluice status` has to find them, and one unreadable record makes every edge unready at once.
{{ include "sluice.service" (merge (dict "headless" true) $role) }}
