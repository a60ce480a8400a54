name: neoncheck
description: Check Arm NEON code, with no cross toolchain, and annotate the faulty lines.
inputs:
  paths:
    description: Files and folders to check, one a line. By default, the whole project.
  build-directory:
    description: The folder of compile_commands.json.
  config:
    description: The configuration file, if not the nearest .neoncheck.json.
  for:
    description: Architectures, CPUs or devices to check for, separated by commas.
  compilers:
    description: Other compilers to judge the code as, such as gcc-12,msvc.
  baseline:
    description: The oldest architecture, CPU or device that the code must run on.
  fail-on:
    description: The least severity that fails the step (warning, error or never).
  options:
    description: Further options of neoncheck check, separated by white space.
  flags:
    description: Compiler flags, separated by white space.
  sarif-file:
    description: Where to write a SARIF report as well.
  working-directory:
    description: The folder to run in.
    default: .
outputs:
  status:
    description: 0 if nothing was found, 1 for findings, 2 if some input could not be checked.
    value: ${{ steps.check.outputs.status }}
runs:
  using: composite
  steps:
    # Inputs travel in the environment, so that the shell never reads them as code.
    - id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_BUILD_DIRECTORY: ${{ inputs.build-directory }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_FOR: ${{ inputs.for }}
        INPUT_COMPILERS: ${{ inputs.compilers }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_OPTIONS: ${{ inputs.options }}
        INPUT_FLAGS: ${{ inputs.flags }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
      run: '"$GITHUB_ACTION_PATH/packaging/github-action"'
