#!/bin/bash
# Runs the action's step on Linux and macOS. The launcher builds Plinth on first use.
set -euo pipefail

options=(--unattended --profile "${PLINTH_STEP_PROFILE:-ci}")
[ -z "${PLINTH_STEP_REPORT:-}" ] || options+=(--report "$PLINTH_STEP_REPORT")
script=${PLINTH_STEP_RUN:?the run input is empty}

exec "$(dirname "$0")/../../plinth" run "${options[@]}" -- bash -e -o pipefail -c "$script"
