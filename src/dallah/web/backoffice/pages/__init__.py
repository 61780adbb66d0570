"""The pages that the merchant writes."""
