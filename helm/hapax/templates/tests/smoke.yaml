{{- $test := dict "root" $ "service" "test" -}}
{{- $ingest := .Values.ingest -}}
apiVersion: v1
kind: Pod
metadata:
  {{- include "hapax.metadata" $test | nindent 2 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  restartPolicy: Never
  {{- include "hapax.podDefaults" . | nindent 2 }}
  securityContext:
    {{- include "hapax.podSecurity" . | nindent 4 }}
  {{- with pick $ingest "nodeSelector" "tolerations" }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
  containers:
    - name: test
      image: {{ include "hapax.image" (dict "root" $ "service" "ingest") | quote }}
      imagePullPolicy: {{ .Values.image.pullPolicy }}
      command:
        - /bin/bash
        - -c
        - |
          {{- .Files.Get "files/smoke.sh" | nindent 10 }}
      env:
        - {name: SERVICE, value: {{ include "hapax.fullname" . }}.{{ .Release.Namespace }}.svc}
        - {name: REST_PORT, value: "{{ int $ingest.service.restPort }}"}
        - {name: S3_PORT, value: "{{ int $ingest.service.s3Port }}"}
        - {name: TLS_NAME, value: {{ and $ingest.tls.secretName $ingest.tls.serverName | quote }}}
        - {name: SIMULATED, value: {{ ne .Values.enclave.mode "gramine-sgx" | quote }}}
      resources:
        requests: {cpu: 50m, memory: 64Mi}
        limits: {memory: 64Mi}
      securityContext:
        {{- include "hapax.containerSecurity" . | nindent 8 }}
      volumeMounts:
        - {name: secrets, mountPath: /etc/hapax/secrets, readOnly: true}
        - {name: tmp, mountPath: /tmp}
  volumes:
    - name: secrets
      projected:
        defaultMode: 0440
        sources:
          {{- range $path, $secret := dict "admin-token" .Values.secrets.adminToken "tenant-token" .Values.test.tenantToken }}
          {{- if $secret.name }}
          - secret:
              name: {{ quote $secret.name }}
              items: [{key: {{ quote $secret.key }}, path: {{ $path }}}]
          {{- end }}
          {{- end }}
          {{- with $ingest.tls.secretName }}
          - secret:
              name: {{ quote . }}
              optional: true
              items: [{key: ca.crt, path: ca.crt}]
          {{- end }}
    - name: tmp
      emptyDir: {sizeLimit: 16Mi}
