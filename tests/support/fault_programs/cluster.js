// node cluster.js WORKERS
const cluster = require("node:cluster");

if (cluster.isPrimary) {
  let waiting = Number(process.argv[2]);
  cluster.on("online", () => --waiting || console.log("ready"));
  for (let n = waiting; n > 0; n--) cluster.fork();
} else {
  setInterval(() => {}, 1000);
}
