# From a namespace's Secrets and $pod: "VOLUME PATH MODE BASE64" for each file of the pod's secret volumes.

(map({(.metadata.name): .data}) | add) as $secrets
| $pod[0].spec.volumes[] | .name as $volume | (.secret // .projected // empty) | .defaultMode as $mode
| (if .sources then .sources[].secret else {name: .secretName} end) as $source
| ($secrets[$source.name] // error("there is no Secret \($source.name)")) as $data
| ($source.items // ($data | keys | map({key: ., path: .})))[]
| ($data[.key] // if $source.optional then empty else error("\($source.name) has no key \(.key)") end) as $content
| "\($volume) \(.path) \($mode) \($content)"
