# For the DSH 0.2.1 runtime from PyPI only, whose web page cannot boot as shipped. `dsh-memory web` passes this file.
- id: workspace-controller
  disabled: true
# The converter behind this row is not in the wheel.
- id: office-to-pdf
  disabled: true
- insert:
    - id: dsh-auto-memory-wheel-repair
      name: ./repair.mjs
