"""Listing, adding, editing and retiring coupons."""
