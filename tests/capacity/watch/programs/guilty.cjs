// node guilty.cjs KIND...: stalls in each way named, in a function of that name.
const { execFileSync } = require("node:child_process");
const { pbkdf2Sync } = require("node:crypto");
const { setTimeout: pause } = require("node:timers/promises");

const MS = 200;
const cpu = () => process.cpuUsage().user / 1000;

// Data on which `work` takes about MS on this machine. Finding that out stalls too.
function sized(make, work) {
  for (let size = 20000; ; size *= 2) {
    const data = make(size);
    const [started, clock] = [cpu(), Date.now()];
    work(data);
    const took = Math.min(cpu() - started, Date.now() - clock);
    if (took > MS / 3) return make(Math.round((size * MS) / took));
  }
}
const floats = (size) => Array.from({ length: size }, Math.random);
const makers = {
  sort: () => sized(floats, (data) => data.sort((a, b) => a - b)),
  typedSort: () => sized((size) => Float64Array.from(floats(size)), (data) => data.sort()),
  stringify: () => sized(floats, JSON.stringify),
  parse: () => sized((size) => `[${"1.234567890123e-200,".repeat(size)}1]`, JSON.parse),
  hash: () => sized((size) => size, (size) => pbkdf2Sync("a", "b", size, 32, "sha256")),
};
const data = {};

const kinds = {
  spin() {
    const end = Date.now() + MS;
    while (Date.now() < end); // spin
  },
  sort() {
    data.sort.sort((a, b) => a - b); // sort
  },
  typedSort() {
    data.typedSort.sort(); // typedSort
  },
  stringify() {
    JSON.stringify(data.stringify); // stringify
  },
  parse() {
    JSON.parse(data.parse); // parse
  },
  hash() {
    pbkdf2Sync("a", "b", data.hash, 32, "sha256"); // hash
  },
  exec() {
    execFileSync("sleep", [String(MS / 1000)]); // exec
  },
  ticks(end = Date.now() + MS) {
    if (Date.now() < end) process.nextTick(kinds.ticks, end); // ticks
  },
  async promises() {
    const end = Date.now() + MS;
    while (Date.now() < end) await null; // promises
  },
};

async function main() {
  for (const kind of process.argv.slice(2)) {
    data[kind] = makers[kind]?.();
    await pause(50);
    setTimeout(kinds[kind]);
    if (kind !== process.argv.at(-1)) await pause(50);
  }
}
main();
