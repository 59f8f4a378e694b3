{{- /* Values that fit the schema one by one, but would give pods that cannot start or be reached. */ -}}
{{- with .Values }}
{{- if not .enclave.mode }}
{{- fail "set enclave.mode: gramine-sgx, or simulated, process or gramine-direct, which protect nothing from the nodes" }}
{{- end }}
{{- if not .kafka.bootstrap }}
{{- fail "set kafka.bootstrap to a list of HOST:PORT" }}
{{- end }}
{{- if not .bucket.name }}
{{- fail "set bucket.name to a bucket that exists" }}
{{- end }}
{{- if and (hasPrefix "SASL" .kafka.security) (not (and .kafka.user .kafka.password.name)) }}
{{- fail "SASL needs kafka.user and kafka.password" }}
{{- end }}
{{- if and (not .kafka.allowUnsafe) (or (lt (int .kafka.replicas) 3) (eq .kafka.security "PLAINTEXT")) }}
{{- fail "fewer than three Kafka replicas, or PLAINTEXT, needs kafka.allowUnsafe" }}
{{- end }}
{{- if and .internalTls.secretName (not (include "hapax.internalTlsSecret" $)) }}
{{- fail "internalTls.secretName needs internalTls.enabled" }}
{{- end }}
{{- if and .ingest.tls.secretName (not .ingest.tls.serverName) }}
{{- fail "ingest.tls needs serverName, a name in its certificate" }}
{{- end }}
{{- if and (values .ingest.oidc | compact) (not (and .ingest.oidc.issuer .ingest.oidc.audience)) }}
{{- fail "ingest.oidc needs both issuer and audience" }}
{{- end }}
{{- if and .ingest.autoscaling.enabled (not (dig "requests" "cpu" "" .ingest.resources)) }}
{{- fail "ingest.autoscaling needs ingest.resources.requests.cpu" }}
{{- end }}
{{- if and .ingress.enabled (not (or .ingress.restHost .ingress.s3Host)) }}
{{- fail "the ingress needs ingress.restHost or ingress.s3Host" }}
{{- end }}
{{- if and .ingress.restHost (eq .ingress.restHost .ingress.s3Host) }}
{{- fail "ingress.restHost and ingress.s3Host must differ" }}
{{- end }}
{{- if and .networkPolicy.egress.enabled (not (and .networkPolicy.egress.kafka .networkPolicy.egress.bucket)) }}
{{- fail "networkPolicy.egress needs rules for kafka and bucket" }}
{{- end }}
{{- if and .networkPolicy.egress.enabled .ingest.oidc.issuer (not .networkPolicy.egress.oidc) }}
{{- fail "networkPolicy.egress needs a rule for oidc" }}
{{- end }}
{{- end }}
