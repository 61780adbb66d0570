// node loop_order.mjs
//
// The scene `queues` again. A module's body already runs as a microtask, so the other microtasks
// run before Node looks at its nextTick queue.
const order = [];
const note = (name) => () => order.push(name);
process.on("exit", () => console.log(JSON.stringify({ order })));

Promise.resolve().then(note("promise"));
process.nextTick(note("nextTick"));
order.push("script");
