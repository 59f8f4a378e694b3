#!/usr/bin/env bash
# bin/hapax for the manual's examples, on the jars under test. The real one would build them again.
set -euo pipefail

java=("$JAVA_HOME/bin/java" -Xmx512m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData
  -Xlog:disable --enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow)
client=$CHECKOUT/clients/cli/target/hapax-cli.jar

[[ $1 != lab ]] || exec "${java[@]}" -jar "$CHECKOUT/lab/target/hapax-lab.jar" "${@:2}"

# It halves the time of each of some thirty commands.
[[ -f $CLASS_ARCHIVE ]] ||
  "${java[@]}" "-XX:ArchiveClassesAtExit=$CLASS_ARCHIVE" -cp "$client" dev.hapax.cli.Rehearsal "$HOME/none" </dev/null >&2
exec "${java[@]}" "-XX:SharedArchiveFile=$CLASS_ARCHIVE" -jar "$client" "$@"
