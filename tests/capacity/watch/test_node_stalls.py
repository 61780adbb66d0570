import signal

import pytest

from tests.support.watching import PROGRAMS, line_of, program, until, watch, watching

GUILTY = PROGRAMS / "guilty.cjs"
CAUSES = {
    "spin": "computing",
    "sort": "sort",
    "typedSort": "sort",
    "stringify": "json",
    "parse": "json",
    "hash": "native",
    "ticks": "chain",
    "promises": "chain",
    "exec": "subprocess",
}
BLOCK = "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 500)"


@pytest.mark.quiet
def test_every_kind_of_stall_is_named_by_its_function(tmp_path):
    run = watch(tmp_path, "node", GUILTY, *CAUSES, options=["--threshold", "70"])

    found = {block["function"]: block for block in run.blocks if block["function"] in CAUSES}
    assert {name: block["cause"] for name, block in found.items()} == CAUSES
    assert {block["file"] for block in found.values()} == {str(GUILTY)}
    for kind in ("spin", "exec", "parse"):
        assert found[kind]["line"] == line_of(GUILTY, kind)
    assert 180 <= found["spin"]["ms"] <= 260


@pytest.mark.live
def test_an_es_module_is_watched_from_its_first_line_to_process_exit(tmp_path):
    program(tmp_path, "node_modules/slow/index.js", f"module.exports = () => {BLOCK};")
    app = program(
        tmp_path,
        "متجر جديد/app.mjs",
        """
        import slow from "slow";
        function first() { slow(); }
        function last() { slow(); process.exit(7); }
        first();
        setTimeout(last, 100);
        """,
    )

    run = watch(tmp_path, "node", app)

    assert [(block["file"], block["function"]) for block in run.blocks] == [
        (str(app), "first"),
        (str(app), "last"),
    ]
    assert run.status == 7
    assert all(line.startswith(("watch: ", "    ")) for line in run.stderr.splitlines())


@pytest.mark.live
def test_node_keeps_its_options_opens_no_socket_and_its_workers_may_block(tmp_path):
    own = program(tmp_path, "own.cjs", "globalThis.preloaded = true;")
    app = program(
        tmp_path,
        "app.cjs",
        f"""
        const fs = require("fs"), {{ Worker }} = require("worker_threads");
        new Worker("{BLOCK}", {{ eval: true }}).on("exit", () => {{
          const target = (fd) => {{
            try {{ return fs.readlinkSync(`/proc/self/fd/${{fd}}`); }} catch {{ return ""; }}
          }};
          const sockets = fs.readdirSync("/proc/self/fd").filter((fd) => /socket/.test(target(fd)));
          console.log(globalThis.preloaded, require("inspector").url(), sockets.length);
        }});
        """,
    )

    run = watch(tmp_path, "node", app, NODE_OPTIONS=f"-r {own}", options=["--threshold", "400"])

    assert (run.status, run.stdout, run.blocks) == (0, "true undefined 0\n", [])
    assert run.report["watched"]


@pytest.mark.live
def test_a_chain_that_never_ends_is_printed_while_it_lasts_and_reported(tmp_path):
    source = "async function forever() { for (;;) await null; }\nsetTimeout(forever, 50);"
    app = program(tmp_path, "app.cjs", source)

    with watching(tmp_path, "node", app) as run:
        until(lambda: "still blocked" in run.stderr)
        run.process.terminate()
        run.finish()

    assert run.status == -signal.SIGTERM
    assert [(block["function"], block["finished"]) for block in run.blocks] == [("forever", False)]
