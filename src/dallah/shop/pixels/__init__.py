"""Advertisers' pixels, which the merchant opts into by id."""
