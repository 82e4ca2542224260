/** A fake clock. It needs `advance`, `advanceBy` or both. Either may return a promise. */
export interface Clock {
  /** In milliseconds. In a timer's callback, that timer's own time. */
  now(): number;
  /** Runs one timer or all. It is called until none is pending. */
  advance?(): unknown;
  /** Moves the clock on, and runs the timers that fall due. */
  advanceBy?(millis: number): unknown;
  /** It runs no microtasks between timers. */
  synchronous?: boolean;
}

/** What a preload may export, by name, as its default, or as a promise. */
export interface Preload {
  clock?: Clock;
  /** Features not to generate. */
  without?: string[];
  /** Ids of rules that the library does not promise. */
  waive?: string[];
  /** Called for each program, which `run` starts. */
  wrap?(run: () => void): void;
  /** Makes a new window of a DOM emulator, in which script elements run. */
  window?(): object;
}
