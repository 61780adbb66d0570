"""Pages that the merchant writes, such as the returns policy."""
