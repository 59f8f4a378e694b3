# shellcheck shell=bash
# How the launcher starts the JVM.

# shellcheck source=sandbox.sh
source "$ROOT/bin/tests/sandbox.sh"
make_sandbox
fake_jdk "$TMP/jvms/jdk" 25.0.1

# real_flag NAME [NAME=VALUE...]: the value that a real JVM ends up with. It stops at -version.
real_flag() {
  launch HAPAX_JAVA_HOME="$JAVA_HOME" "${@:2}" \
    HAPAX_JAVA_OPTS="${OPTS:-} -XX:-DisplayVMOutputToStderr -XX:+PrintFlagsFinal -version"
  awk -v name="$1" '$2 == name { print $4 }' out
}

test_launch_keeps_the_pid() {
  exec_sandboxed "$REPO/bin/hapax" serve >out &
  wait $!
  assert_equal $! "$(reported pid)"
}

test_launch_through_symlinks_keeps_arguments_and_folder() {
  mkdir "my bin" elsewhere
  ln -s "../check out/bin/hapax" "my bin/relative"
  ln -s "$TMP/my bin/relative" absolute
  (cd elsewhere && exec_sandboxed ../absolute serve --data "my data" '' '*') >out
  assert_equal "serve|--data|my data||*|" "$(reported arg | tr '\n' '|')"
  assert_equal "$TMP/elsewhere" "$(reported cwd)"
}

test_launch_puts_own_options_last_and_unexpanded() {
  touch ./-Da=file
  launch HAPAX_JAVA_OPTS=' -Da=*  -Db=2'
  assert_equal "-Da=*|-Db=2|" "$(reported flag | tail -n 2 | tr '\n' '|')"
}

test_launch_heap_is_one_gib_unless_chosen() {
  assert_equal $((1024 << 20)) "$(real_flag MaxHeapSize)"
  assert_equal $((256 << 20)) "$(real_flag MaxHeapSize JAVA_TOOL_OPTIONS=-Xmx256m)"
  assert_equal $((384 << 20)) "$(real_flag MaxHeapSize JDK_JAVA_OPTIONS=-Xmx384m)"
  assert_equal $((512 << 20)) "$(OPTS=-Xmx512m real_flag MaxHeapSize JAVA_TOOL_OPTIONS=-Xmx256m)"
}

test_launch_uses_a_cache_only_for_the_jdk_that_made_it() {
  local cache
  launch
  cache=$(echo "$REPO"/.cache/builds/2*)/server-$(cksum <"$TMP/jvms/jdk/release" | cut -d ' ' -f 1).aot
  assert_equal "" "$(reported flag | grep AOTCache || true)"
  touch "$cache"
  launch
  assert_equal "-XX:AOTCache=$cache" "$(reported flag | grep AOTCache)"
  fake_jdk "$TMP/jvms/jdk" 25.0.2
  launch
  assert_equal "" "$(reported flag | grep AOTCache || true)"
}

# The rehearsal needs a real server, so a stand-in reports how it was started.
stand_in_for_training() {
  local tool
  for tool in mktemp renice; do ln -s "$(command -v "$tool")" "$TMP/path"; done
  echo 'has_spare_memory() { true; }' >>"$REPO/bin/lib/launch.sh"
  cat >>"$REPO/bin/lib/training.sh" <<'END'
train() {
  printf '%s\n' "work=$WORK" "settings=${!HAPAX_*}" "nice=$(cut -d ' ' -f 19 /proc/self/stat)" >"$HOME/report"
  mv "$HOME/report" "$HOME/trained"
  while :; do sleep 0.1; done
}
END
}

test_launch_trains_without_the_servers_settings_and_ends_with_it() {
  [[ -r /proc/self/stat ]] || return 0
  stand_in_for_training
  exec_sandboxed STAY=1 HAPAX_TRAIN= HAPAX_LOG=info TMPDIR="$TMP" "$REPO/bin/hapax" serve >out 2>err &
  eventually test -e trained
  assert_equal "19|" "$(reported nice trained)|$(reported settings trained)"
  assert_exists "$(reported work trained)"
  kill $!
  wait $! || true
  eventually test ! -e "$(reported work trained)"
}

test_launch_does_not_train_when_told_or_with_own_flags() {
  stand_in_for_training
  launch
  assert_fails grep background err
  launch HAPAX_TRAIN= HAPAX_JAVA_OPTS=-Xmx2g
  assert_fails grep background err
}

test_launch_accepts_another_collector() {
  assert_equal true "$(real_flag UseSerialGC JAVA_TOOL_OPTIONS=-XX:+UseSerialGC)"
}

test_launch_names_the_enclave_image_unless_set() {
  launch
  assert_equal "$REPO/.cache/enclave" "$(reported image)"
  launch HAPAX_ENCLAVE_IMAGE=mine
  assert_equal mine "$(reported image)"
}
