#!/bin/bash
# Runs the action's step on Linux and macOS, and builds Plinth on first use.
set -euo pipefail

options=(--unattended --profile "${PLINTH_STEP_PROFILE:-ci}")
[ -z "${PLINTH_STEP_REPORT:-}" ] || options+=(--report "$PLINTH_STEP_REPORT")
script=${PLINTH_STEP_RUN:?the run input is empty}

checkout=$(dirname "$0")/../..
if [ ! -x "$checkout/supervisor/target/plinth/bin/plinth" ]; then
  # Contained commands can write ~/.m2, and a job may restore it from an earlier run's cache.
  repository=supervisor/target/action-repository
  rm -rf "${checkout:?}/$repository"
  # The job's own Java may be too old. GitHub's images name their others in these variables.
  jdk=${JAVA_HOME_17_X64:-${JAVA_HOME_17_arm64:-${JAVA_HOME_21_X64:-${JAVA_HOME_21_arm64:-${JAVA_HOME:-}}}}}
  JAVA_HOME=$jdk MAVEN_OPTS="${MAVEN_OPTS:-} -Dmaven.repo.local=$repository" "$checkout/plinth" --rebuild
fi

exec "$checkout/plinth" run "${options[@]}" -- bash -e -o pipefail -c "$script"
