// The functions of Object that build on the others.

/** @type {(object: object, test: (property: any) => boolean) => boolean} */
const everyProperty = (object, test) =>
  Reflect.ownKeys(object).every((key) => test(Object.getOwnPropertyDescriptor(object, key)));

/** @type {(value: any, test: (property: any) => boolean) => boolean} */
const isLocked = (value, test) =>
  (typeof value !== "object" && typeof value !== "function") ||
  value === null ||
  (!Object.isExtensible(value) && everyProperty(value, test));

/** @type {Methods} */
const methods = {
  assign(target, ...sources) {
    for (const source of sources) {
      const copy = { ...source };
      for (const key of Reflect.ownKeys(copy)) target[key] = copy[key];
    }
    return target;
  },
  fromEntries(entries) {
    const object = {};
    for (const entry of entries)
      Object.defineProperty(object, entry[0], {
        value: entry[1],
        writable: true,
        enumerable: true,
        configurable: true,
      });
    return object;
  },
  getOwnPropertyDescriptors: (object) =>
    methods.fromEntries(
      Reflect.ownKeys(object).map((key) => [key, Object.getOwnPropertyDescriptor(object, key)]),
    ),
  isSealed: (value) => isLocked(value, (property) => !property.configurable),
  isFrozen: (value) => isLocked(value, (property) => !property.configurable && !property.writable),
};

for (const name in methods) members[name] = methods[name];
