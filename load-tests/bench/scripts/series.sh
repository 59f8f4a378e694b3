# shellcheck shell=bash
# Files that change a little from version to version: a database, and the releases of a package.

# shellcheck source=/dev/null # each further copy of the launcher costs shellcheck much memory
source "$LIB/node.sh"
# shellcheck source=/dev/null
source "$LIB/tools.sh"

RELEASES=(5.0.4 5.1.6 5.2.2 5.3.3 5.4.5 5.5.4 5.6.3 5.7.3 5.8.3 5.9.2)
NOTE_BYTES=164

# Sets RELEASE_TARS, oldest first.
load_releases() {
  local release folder=$CACHE/releases
  RELEASE_TARS=()
  for release in "${RELEASES[@]}"; do
    RELEASE_TARS+=("$folder/typescript-$release.tar")
    [[ -f ${RELEASE_TARS[-1]} ]] && continue
    use_node
    mkdir -p "$folder"
    (cd "$WORK" && npm pack --silent "typescript@$release" >/dev/null) ||
      die "npm could not fetch typescript $release"
    gunzip "$WORK/typescript-$release.tgz"
    mv "$WORK/typescript-$release.tar" "$folder"
  done
}

# database_night FILE NIGHT: night 1 makes the SQLite file. Each later one gives a hundredth of the
# rows a new time and amount, and adds a row for each 400. The same night always does the same.
database_night() {
  local time=$((1800000000 + 86400 * $2)) added=$DATABASE_ROWS updated=0
  (($2 == 1)) || added=$((DATABASE_ROWS / 400)) updated=$((DATABASE_ROWS / 100))
  tool text "$2" $((added * NOTE_BYTES)) | tr '\n' ' ' | fold -w "$NOTE_BYTES" >"$SCRATCH/notes"
  # The ids and amounts come from the generator of Park and Miller.
  sqlite3 -bail "$1" <<SQL
CREATE TABLE IF NOT EXISTS accounts (id INTEGER PRIMARY KEY, time INTEGER, amount INTEGER, note TEXT);
CREATE TEMP TABLE notes (note TEXT);
.import '$SCRATCH/notes' notes
CREATE TEMP TABLE draws AS WITH RECURSIVE draw (number, value) AS (
  SELECT 0, $2 * 1000003 UNION ALL
  SELECT number + 1, value * 48271 % 2147483647 FROM draw WHERE number < $updated
) SELECT * FROM draw WHERE number > 0;
BEGIN;
UPDATE accounts SET time = $time + number, amount = value | 1 << 30 FROM draws
  WHERE id = 1 + value % (SELECT max(id) FROM accounts);
INSERT INTO accounts (time, amount, note)
  SELECT $time + rowid / 10, rowid * rowid * 48271 % 2147483647 | 1 << 30, note FROM notes;
COMMIT;
SQL
}
