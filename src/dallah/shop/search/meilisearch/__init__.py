"""A copy of the index in Meilisearch, which takes the matching off the database.

Our analyser still reads every word: Meilisearch holds its terms as filter values and is asked for
exact ones, so the answers are the built-in index's. That index is always kept too, and answers
whenever the copy is behind, being rebuilt or out of reach.
"""
