"""Orders that wait for a card or a transfer, and how long they may hold their stock."""
