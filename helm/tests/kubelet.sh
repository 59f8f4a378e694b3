# shellcheck shell=bash
# Runs the pods of the namespace `live` as processes, from nothing but what the API server says of them.
# Each gets an address, a network and a root of its own. Resource limits and seccomp are not applied.

GATEWAY=10.244.0.1
declare -A POD_IP POD_NETWORK POD_PID

make_network() {
  ip link set lo up
  ip link add name pods type bridge
  ip address add "$GATEWAY/24" dev pods
  ip link set pods up
}

# Returns at once; await_images waits.
stage_images() {
  "$ROOT/bin/images" stage "$WORK/images" --no-build >"$WORK/logs/images" 2>&1 &
  STAGING_PID=$!
}

await_images() { wait "$STAGING_PID" || die "$(cat "$WORK/logs/images")"; }

# pod NAME JQ_ARGS...
pod() { jq "${@:2}" "$WORK/pods/$1/pod.json"; }

# Sets PODS, which leaves out the test's. A Service's name stands for the pods that it selects.
admit_pods() {
  local name service number=10
  for name in $(jq -r '.[].metadata.name' "$WORK/live-pods.json"); do
    mkdir -p "$WORK/pods/$name"
    jq --arg name "$name" '.[] | select(.metadata.name == $name)' "$WORK/live-pods.json" >"$WORK/pods/$name/pod.json"
    connect_pod "$name" $((number++))
    [[ $name == hapax-test ]] || PODS+=("$name")
  done
  {
    echo "127.0.0.1 localhost"
    echo "$GATEWAY hapax-log-kafka-bootstrap seaweedfs"
    for name in "${!POD_IP[@]}"; do echo "${POD_IP[$name]} $name"; done
    list live services | jq -r --slurpfile pods "$WORK/live-pods.json" '.[] as $service | $pods[0][]
      | select(.metadata.labels | . + $service.spec.selector == .) | "\(.metadata.name) \($service.metadata.name)"' |
      while read -r name service; do echo "${POD_IP[$name]} $service.live.svc"; done
  } >"$WORK/hosts"
}

# connect_pod NAME NUMBER: a sleeping process holds the pod's network.
connect_pod() {
  unshare --net sleep infinity &
  POD_NETWORK[$1]=$!
  POD_IP[$1]=${GATEWAY%.*}.$2
  while [[ /proc/$!/ns/net -ef /proc/self/ns/net ]]; do sleep 0.01; done
  ip link add name "pod$2" up master pods type veth peer name eth0 netns $!
  nsenter --target $! --net sh -c "ip link set lo up && ip address add ${POD_IP[$1]}/24 dev eth0 && ip link set eth0 up"
}

# start_pod NAME: sets POD_PID[NAME]. Its output goes to WORK/logs/pod-NAME.
start_pod() {
  local folder=$WORK/pods/$1 image
  image=$(pod "$1" -r '.spec.containers[0].image | capture("^hapax-(?<service>[a-z]+):").service')
  make_volumes "$1"
  pod "$1" -j -f "$FIXTURES/command.jq" >"$folder/command"
  nsenter --target "${POD_NETWORK[$1]}" --net unshare --mount --uts \
    bash "$FIXTURES/container.sh" "$folder" "$WORK/images/$image" "$WORK/hosts" </dev/null >"$WORK/logs/pod-$1" 2>&1 &
  POD_PID[$1]=$!
}

# make_volumes POD: a Secret's files are links through ..data, as a kubelet makes them.
make_volumes() {
  local volumes=$WORK/pods/$1/volumes volume path mode content
  rm -rf "$volumes"
  for volume in $(pod "$1" -r '.spec.volumes[].name'); do mkdir -p "$volumes/$volume"; done
  list live secrets | jq -r --slurpfile pod "$WORK/pods/$1/pod.json" -f "$FIXTURES/secret-files.jq" |
    while read -r volume path mode content; do
      mkdir -p "$volumes/$volume/..1"
      base64 -d <<<"$content" >"$volumes/$volume/..1/$path"
      chmod "$(printf %o "$mode")" "$volumes/$volume/..1/$path"
      ln -sfn ..1 "$volumes/$volume/..data"
      ln -s "..data/$path" "$volumes/$volume/$path"
    done
}

# probe POD startupProbe|livenessProbe|readinessProbe
probe() {
  # shellcheck disable=SC2016 # jq's variables
  http --max-time 5 --fail "http://${POD_IP[$1]}:$(pod "$1" -r --arg probe "$2" '.spec.containers[0]
    | .[$probe].httpGet as $get | "\(.ports[] | select(.name == $get.port).containerPort)\($get.path)"')"
}

has_exited() { ! kill -0 "${POD_PID[$1]}"; }
