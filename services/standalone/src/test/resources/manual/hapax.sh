#!/usr/bin/env bash
# bin/hapax for the manual's examples, on the jars under test. The real one would build them again.
# CLIENT has the words that start the client, one a line.
set -euo pipefail

if [[ $1 == lab ]]; then
  exec "$JAVA_HOME/bin/java" -XX:+UseSerialGC -XX:TieredStopAtLevel=1 \
    --enable-native-access=ALL-UNNAMED -jar "$CHECKOUT/lab/target/hapax-lab.jar" "${@:2}"
fi
words=()
while IFS= read -r word; do words+=("$word"); done <<<"$CLIENT"
exec "${words[@]}" "$@"
