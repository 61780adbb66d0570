"""The trigram index on PostgreSQL: GIN over built-in functions.

pg_trgm is not used, because it ignores Arabic letters in the C locale.
"""

# ruff: noqa: S608 (only the names of tables and columns go into the statements)

from dallah.web.backoffice.lookup.indexes import Index

# Whichever write fills the list of new entries also files them, so it is kept short.
PENDING_KILOBYTES = 128


def creating(index: Index) -> list[str]:
    return [
        f"""CREATE INDEX {index.name} ON {index.table} USING gin (({_trigrams(index)}))
            WITH (gin_pending_list_limit = {PENDING_KILOBYTES}){index.covers("WHERE")}"""
    ]


def dropping(index: Index) -> list[str]:
    return [f"DROP INDEX IF EXISTS {index.name}"]


def candidates(index: Index, column: str, choices: list[list[str]]) -> tuple[str, list[object]]:
    """Return SQL for the candidates' `column`, descending. The caller adds the LIMIT parameter.

    The trigrams and the limit are hidden from the planner. It underestimates the cost of computing
    a row's trigrams, and would scan the table.
    """
    asked = "ARRAY(SELECT lower(each) FROM unnest(%s::text[]) each)"
    tests = [("@>", choice) for choice in choices if len(choice) > 1]
    if single := [choice[0] for choice in choices if len(choice) == 1]:
        tests.append(("&&", single))
    match = " OR ".join(f"{_trigrams(index)} {operator} {asked}" for operator, _given in tests)
    match = f"({match}){index.covers('AND')}"
    sql = f"""WITH found AS MATERIALIZED (SELECT {column} FROM {index.table} WHERE {match})
        SELECT DISTINCT {column} FROM found WHERE {column} IS NOT NULL ORDER BY 1 DESC LIMIT %s"""
    return sql, [given for _operator, given in tests]


def _trigrams(index: Index) -> str:
    """Return SQL that cuts the text into trigrams, starting at each of its first three letters."""
    dropped, replaced = index.spelling
    old, new = "".join(replaced) + dropped, "".join(replaced.values())
    whole = index.text(member="{} ->> '{}'")
    text = f"lower(translate({whole}, '{old}', '{new}'))"
    cuts = (f"regexp_replace(substr({text}, {at}), '...', '\\&' || chr(1), 'g')" for at in "123")
    return f"""string_to_array({" || chr(1) || ".join(cuts)}, chr(1)) COLLATE "C\""""
