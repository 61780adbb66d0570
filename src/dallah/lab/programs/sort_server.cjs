// node sort_server.cjs SORT_MILLISECONDS
//
// GET /light answers at once. /inline, /chunks and /off-loop sort the same numbers, and answer
// with the smallest, or with all of them after `?all`.
const { once } = require("node:events");
const http = require("node:http");
const { setImmediate: giveWay } = require("node:timers/promises");
const { Worker, isMainThread, parentPort, workerData } = require("node:worker_threads");

const CHUNK = 5000, FEWEST = 30_000, MOST = 1_500_000;
let numbers = workerData;
const sorted = (list) => list.slice().sort((a, b) => a - b);
const atOnce = (keep) => sorted(numbers).slice(0, keep);

async function inChunks(keep) {
  const runs = [];
  for (let at = 0; at < numbers.length; at += CHUNK) {
    runs.push(sorted(numbers.slice(at, at + CHUNK)));
    await giveWay(); // awaiting a resolved promise would not do: microtasks run before any I/O
  }
  // Sorted chunks, end to end, are not a sorted list. They are merged, also in chunks.
  while (runs.length > 1) runs.push(await merge(runs.shift(), runs.shift()));
  return runs[0].slice(0, keep);
}

async function merge(a, b) {
  const result = new Array(a.length + b.length);
  for (let i = 0, j = 0; i + j < result.length; ) {
    result[i + j] = j === b.length || (i < a.length && a[i] <= b[j]) ? a[i++] : b[j++];
    if ((i + j) % CHUNK === 0) await giveWay();
  }
  return result;
}

// With as many numbers as take that long to sort here.
function fill(milliseconds) {
  for (let round = 0, count = FEWEST; round < 3; round++) {
    numbers = [1];
    while (numbers.length < count) numbers.push((numbers.at(-1) * 48271) % 2147483647);
    const before = process.cpuUsage();
    atOnce(1);
    const { user, system } = process.cpuUsage(before);
    count *= ((milliseconds * 1000) / (user + system)) ** 0.9;
    count = Math.min(Math.max(count, FEWEST), MOST);
  }
}

async function main() {
  fill(process.argv[2]);
  const worker = new Worker(__filename, { workerData: numbers });
  const offLoop = async (keep) => {
    worker.postMessage(keep); // the client asks for one sort at a time
    return (await once(worker, "message"))[0];
  };
  await offLoop(1);
  const routes = { "/inline": atOnce, "/chunks": inChunks, "/off-loop": offLoop };
  const server = http.createServer(async (request, response) => {
    const [route, query] = request.url.split("?");
    const answer = await routes[route]?.(query === "all" ? numbers.length : 1);
    response.end(JSON.stringify(answer ?? []));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  console.log(JSON.stringify({ port: server.address().port, numbers: numbers.length }));
}

if (isMainThread) main();
else parentPort.on("message", (keep) => parentPort.postMessage(atOnce(keep)));
