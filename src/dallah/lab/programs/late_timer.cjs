// node late_timer.cjs SECONDS_OF_COMPUTING
const milliseconds = process.argv[2] * 1000;
const began = performance.now();

setTimeout(() => {
  const fired_ms = performance.now() - began;
  console.log(JSON.stringify({ fired_ms }));
}, 100);

while (performance.now() - began < milliseconds); // the loop never gets a turn
