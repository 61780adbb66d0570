// A worker thread. While the heartbeat is overdue, it interrupts the main thread to make it note
// its own stack, and tells `watch` of a native call that does not return.
"use strict";

const { Session } = require("node:inspector");
const { workerData } = require("node:worker_threads");
const { now, send } = require("./spool.cjs");

const { threshold, shared } = workerData;
const times = new Float64Array(shared); // the last beat, and the last answer to a peek
const never = new Int32Array(new SharedArrayBuffer(4));
const patience = threshold * 0.6;
const step = Math.min(threshold / 5, 100);

function peek(asked) {
  // No session stays open, or Node would print "Waiting for the debugger" as it exits.
  const session = new Session();
  session.connectToMainThread();
  const expression = `process[Symbol.for("dallah.watch")](${asked})`;
  session.post("Runtime.evaluate", { expression, silent: true });
  session.disconnect();
}

let asked = 0;
let unanswered = 0; // counted in steps, so that time spent stopped does not count
let told = 0;

function look() {
  const overdue = now() - times[0];
  if (overdue < patience) return patience - overdue;
  if (times[1] >= asked || times[0] >= asked) {
    unanswered = told = 0;
    peek((asked = now()));
  } else if ((unanswered += step) - told >= 1000) {
    told = unanswered;
    const ms = asked - times[0] + unanswered;
    const runs = [{ ms, how: "native", stack: [] }];
    send({ type: "ongoing", ms, callbacks: [{ ms, proven: true, runs }] });
  }
  return step;
}

(function watch() {
  // Sleeping here is cheaper than a timer, but the loop must turn for old sessions to be freed.
  const last = asked;
  while (asked === last) Atomics.wait(never, 0, 0, Math.max(look(), 1));
  setImmediate(watch);
})();
