// The work of workloads.hpp and loop.cpp, for Node.
const items = 1_000_000;
const width = 1000;

/** @type {(count: number, work: () => unknown) => Promise<number>} */
async function cpuNanosecondsPerItem(count, work) {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return ((user + system) * 1000) / count;
}

/** @type {(count: number, least: number, most: number) => Int32Array} */
const randomNumbers = (count, least, most) =>
  new Int32Array(count).map(() => least + Math.random() * (most - least + 1));

/** @param {number} count */
function setAndFire(count) {
  const delays = randomNumbers(count, 1, count > 1000 ? 200 : 2);
  const rounds = count > 1000 ? 1 : 50;
  return cpuNanosecondsPerItem(count * rounds, async () => {
    for (let round = 0; round < rounds; round++) {
      await new Promise((finish) => {
        let fired = 0;
        const fire = () => ++fired === count && finish(fired);
        for (const delay of delays) setTimeout(fire, delay);
      });
    }
  });
}

/** `refresh` cannot change a delay, so it has less to do. @type {(live: number, restarts: boolean) => Promise<number>} */
async function changeTimers(live, restarts) {
  const delays = randomNumbers(items, 10_000, 70_000);
  const victims = randomNumbers(items, 0, live - 1);
  const nothing = () => {};
  const timers = Array.from({ length: live }, (_, index) => setTimeout(nothing, delays[index]));
  const nanoseconds = await cpuNanosecondsPerItem(items, () => {
    for (let step = 0; step < items; step++) {
      if (restarts) {
        timers[victims[step]].refresh();
      } else {
        clearTimeout(timers[victims[step]]);
        timers[victims[step]] = setTimeout(nothing, delays[step]);
      }
    }
  });
  timers.forEach(clearTimeout);
  return nanoseconds;
}

/** @type {(defer: (link: () => void) => unknown, chains: number) => Promise<unknown>} */
const runChains = (defer, chains) =>
  new Promise((finish) => {
    let done = 0;
    const link = () => (++done + chains <= items ? defer(link) : done === items && finish(done));
    for (let chain = 0; chain < chains; chain++) defer(link);
  });

/** @param {() => Promise<unknown>} start */
async function inRounds(start) {
  for (let done = 0; done < items; done += width) await start();
}

/** @type {<T>(make: () => T) => T} */
function lastOfMany(make) {
  for (let count = 1; count < width; count++) make();
  return make();
}

/** @type {Record<string, () => Promise<unknown>>} */
const countedWorks = {
  // Many at once, since one alone would poll for I/O each time.
  tasks: () => runChains(setImmediate, width),
  microtasks: () => runChains(queueMicrotask, 1),
  then_chain: () =>
    inRounds(() => {
      let chain = Promise.resolve(0);
      return lastOfMany(() => (chain = chain.then((count) => count + 1)));
    }),
  then_fan_out: () =>
    inRounds(() => {
      const source = Promise.resolve(0).then(() => 1);
      return lastOfMany(() => source.then((one) => one + 1));
    }),
  all: () =>
    inRounds(() => {
      const inputs = new Array(width);
      for (let input = 0; input < width; input++) inputs[input] = Promise.resolve(input);
      return Promise.all(inputs);
    }),
  async await() {
    for (let done = 0; done < items;) done += await Promise.resolve(1);
  },
  start_coroutine: () => inRounds(() => lastOfMany(async () => (await Promise.resolve(1)) + 1)),
};

/** Each gives nanoseconds per item. @type {Map<string, () => Promise<number>>} */
const nodeWorks = new Map();
for (const [name, work] of Object.entries(countedWorks))
  nodeWorks.set(name, () => cpuNanosecondsPerItem(items, work));
for (const live of [1000, 100_000, 1_000_000]) {
  nodeWorks.set(`set_and_fire ${live}`, () => setAndFire(live));
  nodeWorks.set(`restart ${live}`, () => changeTimers(live, true));
  nodeWorks.set(`cancel_and_set ${live}`, () => changeTimers(live, false));
}

module.exports = { cpuNanosecondsPerItem, nodeWorks };
