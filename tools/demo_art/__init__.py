"""Draws the demo shop's pictures. Run `python -m tools.demo_art` from the repository root.

Every object is a function that returns SVG markup, standing on the origin and lit from the left.
"""
