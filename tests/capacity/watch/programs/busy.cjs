// node busy.cjs TASKS SECONDS: a full loop in which every callback takes 1 ms.
const until = Date.now() + process.argv[3] * 1000;

function work() {
  const end = process.hrtime.bigint() + 1000000n;
  while (process.hrtime.bigint() < end);
  if (Date.now() < until) setImmediate(work);
}

setTimeout(() => {
  console.log("ready");
  for (let task = 0; task < process.argv[2]; task++) setImmediate(work);
}, 20);
