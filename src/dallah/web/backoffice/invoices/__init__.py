"""The list of invoices and credit notes, and their settings."""
