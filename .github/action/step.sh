#!/bin/bash
# Runs the action's step on Linux and macOS, and unpacks or builds Plinth on first use.
set -euo pipefail

options=(--unattended --profile "${PLINTH_STEP_PROFILE:-ci}")
[ -z "${PLINTH_STEP_REPORT:-}" ] || options+=(--report "$PLINTH_STEP_REPORT")
script=${PLINTH_STEP_RUN:?the run input is empty}

checkout=$(dirname "$0")/../..
distribution=$checkout/supervisor/target/plinth
if [ -x "$distribution/bin/plinth" ]; then
  : # An earlier step's commands may have changed the archive or the sources.
elif [ -n "${PLINTH_STEP_ARCHIVE:-}" ]; then
  rm -rf "$distribution.new"
  mkdir -p "$distribution.new"
  tar -xzf - --strip-components=1 -C "$distribution.new" <"$PLINTH_STEP_ARCHIVE"
  [ -x "$distribution.new/bin/plinth" ] || {
    echo "plinth: $PLINTH_STEP_ARCHIVE is not an archive of Plinth. Name the one that mvn package makes." >&2
    exit 125
  }
  rm -rf "$distribution"
  mv "$distribution.new" "$distribution"
else
  # Contained commands can write ~/.m2, and a job may restore it from an earlier run's cache.
  repository=supervisor/target/action-repository
  rm -rf "${checkout:?}/$repository"
  # The job's own Java may be too old. GitHub's images name their others in these variables.
  jdk=${JAVA_HOME_17_X64:-${JAVA_HOME_17_arm64:-${JAVA_HOME_21_X64:-${JAVA_HOME_21_arm64:-${JAVA_HOME:-}}}}}
  JAVA_HOME=$jdk MAVEN_OPTS="${MAVEN_OPTS:-} -Dmaven.repo.local=$repository" "$checkout/plinth" --rebuild
fi

exec "$distribution/bin/plinth" run "${options[@]}" -- bash -e -o pipefail -c "$script"
