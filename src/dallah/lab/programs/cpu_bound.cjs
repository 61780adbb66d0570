// node cpu_bound.cjs sequence|workers TASKS STEPS
const { once } = require("node:events");
const { Worker, isMainThread, parentPort, workerData } = require("node:worker_threads");

function compute(steps) {
  let total = 0;
  for (let step = 0; step < steps; step++) total = (total * 31 + step) % 1_000_003;
  return total;
}

async function inWorker(steps) {
  const [total] = await once(new Worker(__filename, { workerData: steps }), "message");
  return total;
}

async function main(way, count, steps) {
  const tasks = Array(Number(count)).fill(Number(steps));
  const began = performance.now();
  const before = process.cpuUsage();
  const totals = way === "workers" ? await Promise.all(tasks.map(inWorker)) : tasks.map(compute);
  const seconds = (performance.now() - began) / 1000;
  const { user, system } = process.cpuUsage(before);
  const answer = totals.reduce((a, b) => a + b);
  console.log(JSON.stringify({ seconds, cores: (user + system) / 1e6 / seconds, answer }));
}

if (isMainThread) main(...process.argv.slice(2));
else parentPort.postMessage(compute(workerData));
