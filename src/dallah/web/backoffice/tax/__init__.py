"""The VAT rate, and what it is charged on."""
