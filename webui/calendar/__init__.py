"""Dates and reminders."""
