// The methods of arrays that call back or search. Their results are always plain arrays.

/** @type {(value: any) => number} */
const integer = (value) => Math.trunc(value) || 0;

/** @type {(list: any) => number} */
const lengthOf = (list) => Math.min(Math.max(integer(list.length), 0), 2 ** 53 - 1);

/** An index that counts from the end when negative. @type {(value: any, length: number) => number} */
function relative(value, length) {
  const index = integer(value);
  return index < 0 ? Math.max(length + index, 0) : Math.min(index, length);
}

/** @type {(callback: any, self?: unknown) => Function} */
function callable(callback, self) {
  if (typeof callback !== "function")
    throw internal.error("TypeError", "the callback is not a function");
  return self === undefined ? callback : callback.bind(self);
}

/** @type {(list: any, index: number) => boolean} */
const has = (list, index) => typeof list === "string" || index in list;

/**
 * The index at which `test` first gives `wanted`, or -1.
 * @type {(list: any, test: Function, wanted: boolean, step?: number, seesGaps?: boolean) => number}
 */
function search(list, test, wanted, step = 1, seesGaps = false) {
  const length = lengthOf(list);
  for (let index = step > 0 ? 0 : length - 1; index >= 0 && index < length; index += step) {
    if ((seesGaps || has(list, index)) && !!test(list[index], index, list) === wanted) return index;
  }
  return -1;
}

/** @type {(list: any, callback: unknown, start: unknown[], step: number) => unknown} */
function fold(list, callback, start, step) {
  const combine = callable(callback);
  /** @type {(item: unknown, index: number) => void} */
  const add = (item, index) =>
    void (start[0] = start.length > 0 ? combine(start[0], item, index, list) : item);
  search(list, add, true, step);
  if (start.length === 0)
    throw internal.error("TypeError", "Reduce of empty array with no initial value");
  return start[0];
}

/** @type {(target: unknown[], list: any, start: number, end: number) => unknown[]} */
function append(target, list, start, end) {
  const offset = target.length - start;
  for (let index = start; index < end; index++) {
    if (has(list, index)) target[offset + index] = list[index];
  }
  if (end > start) target.length = offset + end;
  return target;
}

/** A merge sort, which is stable. @type {(items: unknown[], compare: Function) => unknown[]} */
function sorted(items, compare) {
  if (items.length < 2) return items;
  const left = sorted(items.slice(0, items.length >> 1), compare);
  const right = sorted(items.slice(items.length >> 1), compare);
  const merged = [];
  while (left.length > 0 && right.length > 0)
    merged.push((compare(right[0], left[0]) < 0 ? right : left).shift());
  return merged.concat(left, right);
}

/** @type {(first: unknown, second: unknown) => number} */
const compareAsText = (first, second) => (`${first}` < `${second}` ? -1 : 1);

/** @type {(maker: any, length: number[]) => any} */
const construct = (maker, length) =>
  Reflect.construct(internal.isConstructor(maker) ? maker : Array, length);

/** @type {(list: any, index: number, value: unknown) => unknown} */
const put = (list, index, value) =>
  Array.isArray(list) && Object.isExtensible(list)
    ? (list[index] = value)
    : Object.defineProperty(list, index, {
        value,
        writable: true,
        enumerable: true,
        configurable: true,
      });

/** @type {(items: any, key: symbol) => Function | undefined} */
function methodOf(items, key) {
  const method = items[key];
  return method === undefined || method === null ? undefined : callable(method, items);
}

/** @type {Methods} */
const methods = {
  of(...items) {
    return items;
  },
  from(items, mapper = undefined, self = undefined) {
    const map = mapper === undefined ? undefined : callable(mapper, self);
    const iterate = methodOf(items, internal.iterator);
    const length = iterate ? [] : [lengthOf(items)];
    const list = construct(this, length);
    let index = 0;
    if (iterate) {
      for (const item of /** @type {any} */ ({ [internal.iterator]: iterate }))
        put(list, index, map ? map(item, index++) : (index++, item));
    }
    for (; index < length[0]; index++)
      put(list, index, map ? map(items[index], index) : items[index]);
    list.length = index;
    return list;
  },
  fromAsync(items, mapper = undefined, self = undefined) {
    return (async () => {
      const map = mapper === undefined ? undefined : callable(mapper, self);
      const iterateAsync = methodOf(items, internal.asyncIterator);
      const iterate = iterateAsync ?? methodOf(items, internal.iterator);
      const length = iterate ? [] : [lengthOf(items)];
      const list = construct(this, length);
      let index = 0;
      if (iterate) {
        /** @type {any} */
        const source = { [iterateAsync ? internal.asyncIterator : internal.iterator]: iterate };
        for await (const item of source)
          put(list, index, map ? await map(item, index++) : (index++, item));
      }
      for (; index < length[0]; index++) {
        const item = await items[index];
        put(list, index, map ? await map(item, index) : item);
      }
      list.length = index;
      return list;
    })();
  },

  at(position) {
    const index = integer(position);
    return this[index < 0 ? lengthOf(this) + index : index];
  },
  forEach(callback, self = undefined) {
    const visit = callable(callback, self);
    for (let index = 0, length = lengthOf(this); index < length; index++) {
      if (has(this, index)) visit(this[index], index, this);
    }
  },
  map(callback, self = undefined) {
    const map = callable(callback, self);
    const mapped = new Array(lengthOf(this));
    for (let index = 0; index < mapped.length; index++) {
      if (has(this, index)) mapped[index] = map(this[index], index, this);
    }
    return mapped;
  },
  filter(callback, self = undefined) {
    const test = callable(callback, self);
    const kept = [];
    for (let index = 0, length = lengthOf(this); index < length; index++) {
      const item = this[index];
      if (has(this, index) && test(item, index, this)) kept.push(item);
    }
    return kept;
  },
  every(callback, self = undefined) {
    return search(this, callable(callback, self), false) < 0;
  },
  some(callback, self = undefined) {
    return search(this, callable(callback, self), true) >= 0;
  },
  findIndex(callback, self = undefined) {
    return search(this, callable(callback, self), true, 1, true);
  },
  findLastIndex(callback, self = undefined) {
    return search(this, callable(callback, self), true, -1, true);
  },
  find(callback, self = undefined) {
    return this[search(this, callable(callback, self), true, 1, true)];
  },
  findLast(callback, self = undefined) {
    return this[search(this, callable(callback, self), true, -1, true)];
  },
  indexOf(wanted, from = undefined) {
    for (let length = lengthOf(this), index = relative(from, length); index < length; index++) {
      if (this[index] === wanted && has(this, index)) return index;
    }
    return -1;
  },
  lastIndexOf(wanted, ...[from = Infinity]) {
    const last = from < 0 ? lengthOf(this) + integer(from) : integer(from);
    /** @type {(item: unknown, index: number) => boolean} */
    const matches = (item, index) => index <= last && item === wanted;
    return search(this, matches, true, -1);
  },
  includes(wanted, from = undefined) {
    for (let length = lengthOf(this), index = relative(from, length); index < length; index++) {
      if (this[index] === wanted || Object.is(this[index], wanted)) return true;
    }
    return false;
  },
  reduce(callback, ...start) {
    return fold(this, callback, start, 1);
  },
  reduceRight(callback, ...start) {
    return fold(this, callback, start, -1);
  },
  slice(start, end) {
    const length = lengthOf(this);
    return append(
      [],
      this,
      relative(start, length),
      end === undefined ? length : relative(end, length),
    );
  },
  concat(...parts) {
    /** @type {unknown[]} */
    const joined = [];
    for (const part of [this, ...parts]) {
      if (Array.isArray(part)) append(joined, part, 0, part.length);
      else joined.push(part);
    }
    return joined;
  },
  flat(...[depth = 1]) {
    /** @type {unknown[]} */
    const items = [];
    /** @type {(list: unknown, levels: number) => unknown} */
    const add = (list, levels) =>
      search(
        list,
        (/** @type {unknown} */ item) =>
          void (levels > 0 && Array.isArray(item) ? add(item, levels - 1) : items.push(item)),
        true,
      );
    add(this, integer(depth));
    return items;
  },
  flatMap(callback, self = undefined) {
    return methods.map.call(this, callback, self).flat();
  },
  fill(value, ...[start, end = Infinity]) {
    const length = lengthOf(this);
    for (let index = relative(start, length), past = relative(end, length); index < past; index++)
      this[index] = value;
    return this;
  },
  splice(from, ...rest) {
    const start = relative(from, lengthOf(this));
    const count =
      rest.length > 0 ? Math.max(integer(rest.shift()), 0) : from === undefined ? 0 : Infinity;
    const removed = this.slice(start, start + count);
    const tail = this.slice(start + count);
    this.length = start;
    append(append(this, rest, 0, rest.length), tail, 0, tail.length);
    return removed;
  },
  reverse() {
    for (let low = 0, high = lengthOf(this) - 1; low < high; low++, high--)
      [this[low], this[high]] = [this[high], this[low]];
    return this;
  },
  sort(compare = compareAsText) {
    const present = this.filter(() => true);
    const defined = present.filter((/** @type {unknown} */ item) => item !== undefined);
    const items = sorted(defined, callable(compare));
    for (let index = 0; index < this.length; index++) {
      if (index < present.length) this[index] = items[index];
      else delete this[index];
    }
    return this;
  },
  toReversed() {
    return [...this].reverse();
  },
  toSorted(compare) {
    return [...this].sort(compare);
  },
};

for (const name in methods) members[name] = methods[name];
