"""What every part needs: settings, state, errors, masking and change events."""
