"""Finding rows by any part of a name, phone or code, without reading the whole table."""
