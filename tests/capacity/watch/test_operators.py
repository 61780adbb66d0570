import textwrap

import pytest

from dallah.capacity.watch.display import headline
from dallah.capacity.watch.verdict import judge


def stall_at(stack, how):
    runs = [{"ms": 200, "cpu_ms": 200, "how": how, "stack": stack}]
    callback = {"ms": 200, "cpu_ms": 200, "proven": True, "runs": runs}
    message = {"type": "episode", "pid": 1, "runtime": "python", "standard_library": "/lib/py"}
    (stall,) = judge({**message, "ms": 200, "callbacks": [callback]}, 100, throttled=False)
    return stall


@pytest.mark.parametrize(
    ("body", "how", "line", "cause", "exact"),
    [
        ("a = x in big\nb = 2\nawait send(a)", "after_native", 1, "operator", True),
        ("if x not in self.seen:\n    await send(x)", "after_native", 1, "operator", True),
        ("a = load() in big\nawait send(a)", "after_native", 1, "operator", True),
        ("a = 7**n\nb = a + 1\nprint(b)", "native", 1, "operator", True),
        ("for x in xs:\n    if x in big:\n        out.append(x)", "native", 2, "operator", True),
        ("a = x in big\nb = y in big\nawait send(a)", "after_native", 2, "operator", False),
        ("a = big + big\nawait send(a)", "after_native", 1, "operator", False),
        # The probe would have got in at the call between them.
        ("a = x in big\nlog(a)\nawait send(a)", "after_native", 3, "operator", False),
        ("a = n + 1\nb = sorted(big)", "native", 2, "sort", True),
        ("if n in (1, 2):\n    b = sorted(big)", "native", 2, "sort", True),
        ("a = x in big\nb = sorted(big)", "native", 2, "sort", False),
        ("def f(): return x in big\nb = sorted(big)", "native", 2, "sort", True),
        ("a = x in big\nsyntax of tomorrow", "after_native", 2, "operator", False),
        ("a = x in big\nwhile a: pass", "", 2, "computing", True),
    ],
)
def test_a_stall_seen_on_the_last_line_is_traced_back(tmp_path, body, how, line, cause, exact):
    file = tmp_path / "app.py"
    file.write_text(f"z = 0 in other\nasync def handle():\n{textwrap.indent(body, '    ')}\n")

    stall = stall_at([[str(file), 3 + body.count("\n"), "handle"]], how)

    assert (stall.line - 2, stall.cause, stall.exact) == (line, cause, exact)
    assert stall.stack[-1].line == stall.line
    assert ("at or before" in headline(stall)) != exact


@pytest.mark.parametrize("how", ["after_native", ""])
def test_asyncio_is_not_blamed_for_an_operator_with_which_a_task_ended(how):
    stall = stall_at([["/lib/py/asyncio/base_events.py", 751, "call_soon"]], how)

    assert "at an unknown line" in headline(stall)
