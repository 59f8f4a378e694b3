# From a namespace's Services, $monitors and $pods: "POD PORT LABELS" for each target of the ServiceMonitor.

def has_labels($wanted): .metadata.labels as $own | $wanted | to_entries | all($own[.key] == .value);

$monitors[0][0].spec as $monitor | $monitor.endpoints[0] as $endpoint
| .[] | select(has_labels($monitor.selector.matchLabels)).spec
| .selector as $selector | (.ports[] | select(.name == $endpoint.port).targetPort) as $target
| $pods[0][] | select(has_labels($selector))
| (.metadata.labels | with_entries(.key |= "__meta_kubernetes_pod_label_" + gsub("[^a-zA-Z0-9]"; "_"))) as $found
| [
    "namespace=\"\(.metadata.namespace)\"", "pod=\"\(.metadata.name)\"",
    ($endpoint.relabelings[] | (.replacement // $found[.sourceLabels[0]] // empty) as $value | "\(.targetLabel)=\"\($value)\"")
  ] as $added
| "\(.metadata.name) \(.spec.containers[0].ports[] | select(.name == $target).containerPort) \($added | join(","))"
