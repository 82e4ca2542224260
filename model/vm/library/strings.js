// The methods of strings that build on `slice`, `indexOf` and `repeat`.

/** @type {(value: any, text: string) => number} */
const clamp = (value, text) => Math.min(Math.max(Math.trunc(value) || 0, 0), text.length);

/** @type {(text: string, length: number, filler: unknown) => string} */
function padding(text, length, filler) {
  const missing = Math.trunc(length) - text.length;
  const unit = `${filler}`;
  return missing > 0 && unit ? unit.repeat(Math.ceil(missing / unit.length)).slice(0, missing) : "";
}

/** @type {(text: string, pattern: unknown, replacement: any, most: number) => string} */
function replaceUpTo(text, pattern, replacement, most) {
  const wanted = `${pattern}`;
  if (typeof replacement !== "function" && `${replacement}`.includes("$"))
    internal.refuse("`$` in a replacement", "pass a function");
  let [result, copied] = ["", 0];
  for (let at = text.indexOf(wanted); at >= 0 && most-- > 0;) {
    result +=
      text.slice(copied, at) +
      `${typeof replacement === "function" ? replacement(wanted, at, text) : replacement}`;
    copied = at + wanted.length;
    at = at < text.length ? text.indexOf(wanted, Math.max(copied, at + 1)) : -1;
  }
  return result + text.slice(copied);
}

/** @type {Methods} */
const methods = {
  at(position) {
    const index = Math.trunc(position) || 0;
    return `${this}`[index < 0 ? `${this}`.length + index : index];
  },
  charAt(position) {
    return `${this}`[Math.trunc(position) || 0] ?? "";
  },
  concat(...parts) {
    return parts.reduce((text, part) => `${text}${part}`, `${this}`);
  },
  startsWith(start, ...[from]) {
    const rest = `${this}`.slice(clamp(from, `${this}`));
    return rest.slice(0, `${start}`.length) === `${start}`;
  },
  endsWith(end, ...[until = Infinity]) {
    const text = `${this}`.slice(0, clamp(until, `${this}`));
    return text.slice(Math.max(text.length - `${end}`.length, 0)) === `${end}`;
  },
  lastIndexOf(wanted, ...[from]) {
    let at = clamp(isNaN(from) ? Infinity : from, `${this}`);
    while (at >= 0 && !`${this}`.startsWith(wanted, at)) at--;
    return at;
  },
  substring(start, end) {
    const ends = [clamp(start, `${this}`), clamp(end === undefined ? Infinity : end, `${this}`)];
    return `${this}`.slice(Math.min(...ends), Math.max(...ends));
  },
  padStart(length, ...[filler = " "]) {
    return padding(`${this}`, length, filler) + this;
  },
  padEnd(length, ...[filler = " "]) {
    return this + padding(`${this}`, length, filler);
  },
  trimStart() {
    return `${this}.`.trim().slice(0, -1);
  },
  trimEnd() {
    return `.${this}`.trim().slice(1);
  },
  replace(pattern, replacement) {
    return replaceUpTo(`${this}`, pattern, replacement, 1);
  },
  replaceAll(pattern, replacement) {
    return replaceUpTo(`${this}`, pattern, replacement, Infinity);
  },
  split(separator, limit) {
    const [text, gap] = [`${this}`, `${separator}`];
    const parts = [];
    let start = 0;
    if (gap === "") while (start < text.length) parts.push(text[start++]);
    for (
      let at;
      gap && separator !== undefined && (at = text.indexOf(gap, start)) >= 0;
      start = at + gap.length
    )
      parts.push(text.slice(start, at));
    if (gap) parts.push(text.slice(start));
    return parts.slice(0, limit === undefined ? Infinity : limit >>> 0);
  },
};

for (const name in methods) members[name] = methods[name];
