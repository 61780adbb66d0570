// node loop.js KIND: an event loop that is held, or not, twice a second.
const { execFile, execFileSync } = require("node:child_process");

function compute(ms) {
  const until = Date.now() + ms;
  while (Date.now() < until);
}

const kinds = {
  spin: [() => compute(300), 200],
  sleep: [() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 300), 200],
  execFileSync: [() => execFileSync("sleep", ["0.3"]), 200],
  alwaysExecFileSync: [() => execFileSync("sleep", ["600"]), 0],
  execFile: [() => execFile("sleep", ["0.3"]), 500],
  busy: [() => compute(2), 3],
  idle: [() => {}, 200],
};
const [step, pause] = kinds[process.argv[2]];

function turn() {
  step();
  setTimeout(turn, pause);
}
console.log("ready");
setTimeout(turn, 0);
