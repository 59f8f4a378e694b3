# From a namespace's network policies and $pods: the connections between those pods that both ends allow.
# It knows what the chart uses: matchLabels and numbered ports.

def selects($pod): .matchLabels | to_entries | all($pod.metadata.labels[.key] == .value);

def admits($peers; $pod; $port):
  (.ports == null or any(.ports[]; .port == $port))
  and (.[$peers] == null or any(.[$peers][]; .podSelector != null and (.podSelector | selects($pod))));

def allows($type; $own; $peers; $other; $port):
  map(.spec | select((.podSelector | selects($own)) and (.policyTypes | index($type))))
  | length == 0 or any(.[][$type | ascii_downcase][]?; admits($peers; $other; $port));

[
  $pods[0][] as $from | $pods[0][] as $to | $to.spec.containers[0].ports[]?.containerPort as $port
  | select(allows("Egress"; $from; "to"; $to; $port) and allows("Ingress"; $to; "from"; $from; $port))
  | "\($from.spec.containers[0].name) \($to.spec.containers[0].name) \($port)"
] | unique[]
