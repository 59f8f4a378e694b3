# shellcheck shell=bash
# Makes a tar.gz whose bytes depend on nothing but the files' names, contents and execute bits.

# pack PARENT NAME: prints the archive of the folder PARENT/NAME.
pack() (
  cd "$1" || exit
  if [[ $(tar --version) == *GNU* ]]; then
    ownerless=(--owner 0 --group 0)
  else
    ownerless=(--uid 0 --gid 0)
  fi
  chmod -R u+w,a+rX,go-w,a-s "$2"
  # The date of the jars' entries.
  date=$(sed -n 's|.*<project.build.outputTimestamp>\(.*\)<.*|\1|p' "$ROOT/pom.xml")
  find "$2" -exec touch -d "$date" {} +
  # Jars are compressed already, so a higher level only takes longer. The variable keeps the tar of
  # macOS from adding files of its own.
  find "$2" | LC_ALL=C sort |
    COPYFILE_DISABLE=1 tar -cf - --format ustar --numeric-owner "${ownerless[@]}" --no-recursion -T - | gzip -n -1
)
