name: Run under Plinth
description: Runs one step under Plinth, with one profile for Linux, macOS and Windows.
inputs:
  run:
    description: The commands. Bash runs them on Linux and macOS, and cmd on Windows.
    required: true
  profile:
    description: A profile's name, or a file relative to the working directory.
    default: ci
  working-directory:
    description: Where the commands run.
    default: .
  report:
    description: A file for the result as JSON.
    default: ''
  archive:
    description: A built archive of Plinth for this system, to unpack in place of building.
    default: ''
runs:
  using: composite
  # Inputs travel in variables, so that no shell outside Plinth reads them as code.
  steps:
    - if: runner.os != 'Windows'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PLINTH_STEP_RUN: ${{ inputs.run }}
        PLINTH_STEP_PROFILE: ${{ inputs.profile }}
        PLINTH_STEP_REPORT: ${{ inputs.report }}
        PLINTH_STEP_ARCHIVE: ${{ inputs.archive }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/step.sh"
    - if: runner.os == 'Windows'
      shell: pwsh
      working-directory: ${{ inputs.working-directory }}
      env:
        PLINTH_STEP_RUN: ${{ inputs.run }}
        PLINTH_STEP_PROFILE: ${{ inputs.profile }}
        PLINTH_STEP_REPORT: ${{ inputs.report }}
        PLINTH_STEP_ARCHIVE: ${{ inputs.archive }}
      run: '& "$env:GITHUB_ACTION_PATH/.github/action/step.ps1"'
