// The everyday part of Node's assert.

class AssertionError extends Error {
  /** @param {{ message: string }} details */
  constructor({ message }) {
    super(message);
    this.name = "AssertionError";
    this.code = "ERR_ASSERTION";
  }
}
internal.opaque(AssertionError.prototype);
internal.lack(AssertionError.prototype, "actual", "expected", "generatedMessage", "operator");

/** @type {(holds: unknown, message?: string | Error) => void} */
function demand(holds, message) {
  if (holds) return;
  if (message instanceof Error) throw message;
  throw new AssertionError({ message: message ?? internal.engineText("The assertion failed") });
}

/** @type {(first: unknown, second: unknown) => boolean} */
const looselyEqual = (first, second) => first == second || Object.is(first, second);

/** @type {(first: any, second: any, isStrict: boolean) => boolean} */
function deeplyEqual(first, second, isStrict) {
  const areObjects =
    typeof first === "object" && first !== null && typeof second === "object" && second !== null;
  if (!areObjects || first === second) return (isStrict ? Object.is : looselyEqual)(first, second);
  if (first instanceof Map || first instanceof Set)
    internal.refuse("a deep comparison of a Map or Set", "spread it into an array");
  const areAlike = isStrict
    ? Object.getPrototypeOf(first) === Object.getPrototypeOf(second)
    : Array.isArray(first) === Array.isArray(second);
  const keys = Object.keys(first);
  return (
    areAlike &&
    (!Array.isArray(first) || first.length === second.length) &&
    (!(first instanceof Error) ||
      (first.name === second.name && first.message === second.message)) &&
    keys.length === Object.keys(second).length &&
    keys.every(
      (key) => Object.hasOwn(second, key) && deeplyEqual(first[key], second[key], isStrict),
    )
  );
}

/** @type {(error: any, expected: any) => boolean} */
function matches(error, expected) {
  if (typeof expected === "object")
    return Object.keys(expected).every((key) => deeplyEqual(error?.[key], expected[key], true));
  if (typeof expected !== "function" || (expected.prototype && error instanceof expected))
    return true;
  return (
    expected !== Error &&
    !Object.prototype.isPrototypeOf.call(Error, expected) &&
    expected(error) === true
  );
}

/** @type {Methods} */
const methods = {
  ok: demand,
  fail: (message) => demand(false, message),
  equal: (actual, expected, message) => demand(looselyEqual(actual, expected), message),
  notEqual: (actual, expected, message) => demand(!looselyEqual(actual, expected), message),
  strictEqual: (actual, expected, message) => demand(Object.is(actual, expected), message),
  notStrictEqual: (actual, expected, message) => demand(!Object.is(actual, expected), message),
  deepEqual: (actual, expected, message) => demand(deeplyEqual(actual, expected, false), message),
  deepStrictEqual: (actual, expected, message) =>
    demand(deeplyEqual(actual, expected, true), message),
  notDeepStrictEqual: (actual, expected, message) =>
    demand(!deeplyEqual(actual, expected, true), message),
  ifError: (value) => demand(value === undefined || value === null),
  throws(action, expected, message) {
    try {
      action();
    } catch (error) {
      return demand(matches(error, expected), message);
    }
    demand(false, message);
  },
  // Its result takes two jobs, as in Node.
  async rejects(action, expected, message) {
    const promise = typeof action === "function" ? action() : action;
    const reasons = await promise.then(
      () => [],
      (/** @type {unknown} */ reason) => [reason],
    );
    demand(reasons.length > 0 && matches(reasons[0], expected), message);
  },
};

/** @param {object} changes */
function makeAssert(changes) {
  /** @type {typeof demand} */
  const assert = (value, message) => demand(value, message);
  internal.lack(
    assert,
    "doesNotMatch",
    "doesNotReject",
    "doesNotThrow",
    "match",
    "notDeepEqual",
    "partialDeepStrictEqual",
  );
  return Object.assign(assert, methods, { AssertionError }, changes);
}

const strict = makeAssert({
  equal: methods.strictEqual,
  notEqual: methods.notStrictEqual,
  deepEqual: methods.deepStrictEqual,
});
members["assert/strict"] = Object.assign(strict, { strict });
members.assert = makeAssert({ strict });
