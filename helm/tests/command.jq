# From a pod: its environment and command line, for `env -i` and ended by NULs, with $(NAME) expanded as a kubelet does.

def expand($known): gsub("\\$\\$|\\$\\((?<name>[^)]*)\\)"; if .name then $known[.name] // "$(\(.name))" else "$" end);

. as $pod | .spec.containers[0]
| (reduce .env[] as $variable ({}; . as $known | .[$variable.name] =
    if $variable.valueFrom then $pod | getpath($variable.valueFrom.fieldRef.fieldPath | split("."))
    else $variable.value // "" | expand($known) end)) as $environment
| [($environment | to_entries[] | "\(.key)=\(.value)"), (.command + .args | .[] | expand($environment))][] + "\u0000"
