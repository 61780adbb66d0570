"""The ids of advertisers' pixels."""
