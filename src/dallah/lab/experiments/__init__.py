"""Each module measures one thing, and has a `conclude` that knows only the numbers."""
