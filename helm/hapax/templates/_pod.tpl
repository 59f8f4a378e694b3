{{/* The pod template of a service. */}}
{{- define "hapax.pod" -}}
{{- $values := .root.Values -}}
{{- $own := get $values .service -}}
{{- $traits := include "hapax.traits" . | fromYaml -}}
{{- $tlsFolders := include "hapax.tlsFolders" . | fromYaml -}}
{{- $sgx := ternary $values.sgx dict (and (eq $values.enclave.mode "gramine-sgx") (hasKey $traits "enclave")) -}}
metadata:
  {{- /* No chart version here, so that an upgrade restarts only the pods that it changes. */}}
  labels:
    {{- merge (include "hapax.selector" . | fromYaml) ($own.podLabels | default dict) | toYaml | nindent 4 }}
  {{- with merge dict ($own.podAnnotations | default dict) ($sgx.podAnnotations | default dict) }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  serviceAccountName: {{ include "hapax.name" . }}
  {{- include "hapax.podDefaults" .root | nindent 2 }}
  securityContext:
    {{- include "hapax.podSecurity" . | nindent 4 }}
    {{- with $sgx.supplementalGroups }}
    supplementalGroups: {{ toJson . }}
    {{- end }}
  {{- if eq .service "ingest" }}
  terminationGracePeriodSeconds: {{ add (include "hapax.seconds" $own.drainDelay) (include "hapax.seconds" $own.drainTimeout) 30 }}
  {{- else }}
  terminationGracePeriodSeconds: 60
  {{- end }}
  {{- with pick $own "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
  topologySpreadConstraints:
    {{- range $key, $policy := dict "kubernetes.io/hostname" $values.spread.nodes "topology.kubernetes.io/zone" $values.spread.zones }}
    {{- if ne $policy "None" }}
    - topologyKey: {{ $key }}
      maxSkew: 1
      whenUnsatisfiable: {{ $policy }}
      nodeTaintsPolicy: Honor
      labelSelector:
        matchLabels:
          {{- include "hapax.selector" $ | nindent 10 }}
    {{- end }}
    {{- end }}
  containers:
    - name: {{ .service }}
      image: {{ include "hapax.image" . | quote }}
      imagePullPolicy: {{ $values.image.pullPolicy }}
      command: [/opt/hapax/bin/start]
      args:
        {{- concat (include "hapax.args" . | splitList "\n") ($own.extraArgs | default list) | toYaml | nindent 8 }}
      env:
        - name: POD_NAME
          valueFrom: {fieldRef: {fieldPath: metadata.name}}
        - name: HAPAX_JAVA_OPTS
          value: {{ concat (list (print "-Xmx" $own.heap)) $values.jvmOptions ($own.jvmOptions | default list) | join " " | quote }}
        {{- with $own.extraEnv }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      ports:
        {{- range $name, $port := $traits.ports }}
        - {name: {{ $name }}, containerPort: {{ $port }}}
        {{- end }}
      {{- /* /livez answers while state is being restored, so a long restore is never killed. */}}
      startupProbe:
        httpGet: {path: /livez, port: ops}
        periodSeconds: 2
        failureThreshold: 60
      livenessProbe:
        httpGet: {path: /livez, port: ops}
        periodSeconds: 10
        timeoutSeconds: 5
        failureThreshold: 6
      readinessProbe:
        httpGet: {path: /readyz, port: ops}
        periodSeconds: 5
        timeoutSeconds: 3
        failureThreshold: 2
      resources:
        {{- merge (deepCopy $own.resources) (dict "limits" ($sgx.resources | default dict)) | toYaml | nindent 8 }}
      securityContext:
        {{- include "hapax.containerSecurity" . | nindent 8 }}
      terminationMessagePolicy: FallbackToLogsOnError
      volumeMounts:
        - {name: secrets, mountPath: /etc/hapax/secrets, readOnly: true}
        {{- range $folder, $_ := $tlsFolders }}
        - {name: {{ $folder }}, mountPath: /etc/hapax/{{ $folder }}, readOnly: true}
        {{- end }}
        - {name: tmp, mountPath: /tmp}
        {{- if $traits.enclave }}
        - {name: shm, mountPath: /dev/shm}
        {{- end }}
        {{- if $traits.state }}
        - {name: state, mountPath: /var/lib/hapax}
        {{- end }}
        {{- with $own.extraVolumeMounts }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
  volumes:
    - name: secrets
      projected:
        defaultMode: 0440
        sources:
          {{- range $flag, $secret := include "hapax.secretFiles" . | fromYaml }}
          - secret:
              name: {{ quote $secret.name }}
              items: [{key: {{ quote $secret.key }}, path: {{ $flag | trimSuffix "-file" }}}]
          {{- end }}
    {{- range $folder, $secret := $tlsFolders }}
    - name: {{ $folder }}
      secret: {secretName: {{ quote $secret }}, defaultMode: 0440}
    {{- end }}
    {{- /* Native libraries are unpacked here. */}}
    - name: tmp
      emptyDir: {sizeLimit: 512Mi}
    {{- if $traits.enclave }}
    - name: shm
      emptyDir: {medium: Memory, sizeLimit: 64Mi}
    {{- end }}
    {{- with $own.extraVolumes }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- end }}
