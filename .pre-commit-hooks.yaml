- id: neoncheck
  name: neoncheck
  description: Check Arm NEON code. Builds the pinned neoncheck on first use.
  language: script
  entry: packaging/pre-commit-hook check
  types_or: [c, c++]
  require_serial: true # it has workers of its own
  minimum_pre_commit_version: 2.9.2

- id: neoncheck-system
  name: neoncheck
  description: Check Arm NEON code with the neoncheck that is installed.
  language: system
  entry: neoncheck check
  types_or: [c, c++]
  require_serial: true
  minimum_pre_commit_version: 2.9.2
