"""The shop's rules, as plain functions that storefront, back office, API and commands call."""
