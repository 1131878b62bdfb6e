# The layer that this bundle adds to a DSH profile: one row, which loads both halves of the bridge.
- insert:
    - id: dsh-auto-memory-bridge
      name: dsh-auto-memory-bridge
