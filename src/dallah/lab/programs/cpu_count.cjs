// node cpu_count.cjs
const os = require("node:os");

console.log(
  JSON.stringify({
    "os.cpus": os.cpus().length,
    "os.availableParallelism": os.availableParallelism?.(), // from 18.14
  }),
);
