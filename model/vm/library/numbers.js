// The members of Number.

members.EPSILON = 2 ** -52;
members.MAX_SAFE_INTEGER = 2 ** 53 - 1;
members.MIN_SAFE_INTEGER = 1 - 2 ** 53;
members.MAX_VALUE = 1.7976931348623157e308;
members.MIN_VALUE = 5e-324;
members.NaN = NaN;
members.NEGATIVE_INFINITY = -Infinity;
members.POSITIVE_INFINITY = Infinity;

/** @type {Methods} */
const methods = {
  isFinite: (value) => typeof value === "number" && isFinite(value),
  isNaN: (value) => typeof value === "number" && isNaN(value),
  isInteger: (value) => methods.isFinite(value) && Math.trunc(value) === value,
  isSafeInteger: (value) => methods.isInteger(value) && Math.abs(value) < 2 ** 53,
  parseInt(value, radix) {
    const text = `${value}`.trim();
    if ((radix | 0 && (radix | 0) !== 10) || text.includes("0x") || text.includes("0X"))
      internal.refuse("a radix", "use decimal numbers");
    let end = text[0] === "-" || text[0] === "+" ? 1 : 0;
    while (text[end] >= "0" && text[end] <= "9") end++;
    return end === 0 ? NaN : Number(text.slice(0, end));
  },
};

for (const name in methods) members[name] = methods[name];
