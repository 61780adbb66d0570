"""Reading XLSX, straight from its XML.

openpyxl takes several times as long over a large sheet, and sets no bound on what a small
file may unpack to.
"""
