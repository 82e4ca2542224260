// loopcheck conform --preload vitest.mjs
// Outside its runner, Vitest has no settings to read.
Object.assign(globalThis, { __vitest_worker__: { config: {}, environment: {} } });
const { vi } = await import("vitest");

vi.useFakeTimers({ now: 0 });

export const clock = {
  now: () => Date.now(),
  advance: () => vi.runAllTimersAsync(),
  advanceBy: (ms) => vi.advanceTimersByTimeAsync(ms),
};
