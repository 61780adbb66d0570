"""Pure rules from a `Window` to findings, the same for a live run and for a replay."""
