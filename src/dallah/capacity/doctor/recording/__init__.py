"""Keeping windows, for up to a week and in bounded space. docs/doctor.md gives the format."""
