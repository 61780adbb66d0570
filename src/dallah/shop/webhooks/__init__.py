"""Telling other systems what happened in the shop, by the Standard Webhooks specification."""
