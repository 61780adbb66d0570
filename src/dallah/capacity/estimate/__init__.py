"""From written assumptions to load, storage and bandwidth, and the steps that they call for."""
