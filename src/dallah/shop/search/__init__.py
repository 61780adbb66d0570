"""Product search, with the same results on SQLite (FTS5) and PostgreSQL (GIN).

`find.search` is the entry point. `analyser` splits the query into words, `query_expansion` maps
each to the catalog's own terms, `fallbacks` tries keyboard layouts, typos, sounds and `dropping`
words, and `ranking` orders the matches. `index` writes the documents, and `backends` chooses
where they are read: in the database, in a `memory_index`, or in Meilisearch.
"""
