"""The sales and VAT report."""
