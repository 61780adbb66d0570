"""Cash on delivery: its settings, blocked phones, and the courier's sheet."""
