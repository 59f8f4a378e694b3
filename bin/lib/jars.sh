# shellcheck shell=bash
# The programs' jars, which a checkout builds and a release brings. Either way:
#   use_build, use_fresh_build   set BUILD, the jars' folder, and BUILD_CACHE, for what is made from them
#   ENCLAVE_IMAGE                is where the Gramine image goes unless the user says otherwise

# shellcheck disable=SC2034 # read by the scripts that load this file
JAR=hapax-standalone.jar CLIENT_JAR=hapax-cli.jar LAB_JAR=hapax-lab.jar

if released; then
  source "$LIB/prebuilt.sh"
else
  source "$LIB/build.sh"
fi
