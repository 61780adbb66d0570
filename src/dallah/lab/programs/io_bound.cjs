// node io_bound.cjs await-loop|promise-all WAITS SECONDS
const { setTimeout: sleep } = require("node:timers/promises");

async function main(way, count, length) {
  const waits = Array(Number(count)).fill(length * 1000);
  const began = performance.now();
  const before = process.cpuUsage();

  let results = [];
  if (way === "promise-all") results = await Promise.all(waits.map((ms) => sleep(ms)));
  else for (const ms of waits) results.push(await sleep(ms));

  const seconds = (performance.now() - began) / 1000;
  const { user, system } = process.cpuUsage(before);
  console.log(JSON.stringify({ done: results.length, seconds, cpu_ms: (user + system) / 1000 }));
}

main(...process.argv.slice(2));
