"""Shoppers' optional accounts, and everything that the shop holds about a buyer."""
