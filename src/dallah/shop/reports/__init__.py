"""Figures of sales, tax, payments, profit and buyers, and the stored sums that they come from."""
