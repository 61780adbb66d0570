// node loop_order.cjs queues|timers|in-io|outside-io|after-work|close
const fs = require("node:fs");
const net = require("node:net");

const order = [];
const note = (name) => () => order.push(name);
process.on("exit", () => console.log(JSON.stringify({ order })));

function timeoutAndImmediate() {
  setTimeout(note("setTimeout"), 0);
  setImmediate(note("setImmediate"));
}

function work() {
  for (const until = Date.now() + 5; Date.now() < until; );
}

const scenes = {
  queues() {
    Promise.resolve().then(note("promise"));
    process.nextTick(note("nextTick"));
    order.push("script");
  },
  timers() {
    setTimeout(() => {
      order.push("timer1");
      Promise.resolve().then(note("promise"));
      process.nextTick(note("nextTick"));
    }, 0);
    setTimeout(note("timer2"), 0);
    work(); // both are due by the time that the loop looks
  },
  "in-io": () => fs.readFile(__filename, timeoutAndImmediate),
  "outside-io": timeoutAndImmediate, // 0 ms means 1 ms, which may or may not have passed
  "after-work"() {
    timeoutAndImmediate();
    work();
  },
  close() {
    const server = net.createServer((socket) => {
      socket.on("close", note("close")).destroy();
      timeoutAndImmediate();
      server.close();
    });
    server.listen(0, "127.0.0.1", () => net.connect(server.address().port, "127.0.0.1"));
  },
};

scenes[process.argv[2]]();
