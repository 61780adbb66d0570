const { bootstrap, bootstrapWorker } = require("@vendure/core");
const config = require("./config.cjs");

if (process.argv[2] === "worker") {
  bootstrapWorker(config)
    .then((worker) => worker.startJobQueue())
    .then(() => console.log("The job queue has started."));
} else {
  bootstrap(config);
}
