// Messages to `dallah watch`, as one small file each. See probe/spool.py.
"use strict";

const { existsSync, renameSync, writeFileSync } = require("node:fs");
const { stringify } = JSON;
const nanoseconds = process.hrtime.bigint;
const { _DALLAH_WATCH_SPOOL: folder, _DALLAH_WATCH_PID: reader } = process.env;

exports.now = () => Number(nanoseconds()) / 1e6;

exports.send = (message) => {
  try {
    if (process.platform === "linux" && !existsSync(`/proc/${reader}`)) return;
    const path = `${folder}/${String(nanoseconds()).padStart(20, "0")}-${process.pid}`;
    writeFileSync(path, stringify({ ...message, pid: process.pid, runtime: "node", loop: 0 }));
    renameSync(path, `${path}.json`);
  } catch {
    // `watch` has gone, or the disk is full.
  }
};
