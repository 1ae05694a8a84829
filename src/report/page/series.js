// A chart's points: unpacking them, and choosing those to draw.

const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/** Undoes the packing of report/chart_json.cpp. A gap is null. */
function unpackLine({ top, ratio, levels }) {
  const values = [];
  let level = 0;
  for (const [, digits, mark] of levels.matchAll(/(\d*)(\D)/g)) {
    if (mark === "*") values.push(...Array(Number(digits || 1)).fill(values.at(-1)));
    else if (mark === ".") values.push(null);
    else if (mark === "-") values.push(0);
    else {
      const change = Number(digits) * LETTERS.length + LETTERS.indexOf(mark);
      level += change % 2 === 0 ? change / 2 : -(change + 1) / 2;
      values.push(top / ratio ** level);
    }
  }
  return values;
}

export function unpack({ from, width, lines }) {
  const values = Object.fromEntries(
    Object.entries(lines).map(([name, line]) => [name, unpackLine(line)]),
  );
  return { from, width, until: from + width * values.usage.length, values };
}

/**
 * At most `most` points from a span of time. Each is the busiest of those that it stands for, so
 * that no peak is hidden and a request is drawn beside the usage that it met.
 */
export function pointsIn(series, [from, until], most) {
  const { usage } = series.values;
  const first = Math.max(0, Math.floor((from - series.from) / series.width));
  const end = Math.min(usage.length, Math.ceil((until - series.from) / series.width));
  const stride = Math.max(1, Math.ceil((end - first) / most));
  const indexes = [];
  for (let start = first; start < end; start += stride) {
    let busiest = start;
    for (let i = start + 1; i < Math.min(start + stride, end); i++) {
      if ((usage[i] ?? -1) > (usage[busiest] ?? -1)) busiest = i;
    }
    indexes.push(busiest);
  }
  // A request or a limit of zero is not set.
  const pick = (name, values) =>
    indexes.map((i) => (values[i] === 0 && !["usage", "low"].includes(name) ? null : values[i]));
  return {
    step: stride * series.width,
    times: indexes.map((i) => series.from + i * series.width),
    values: Object.fromEntries(
      Object.entries(series.values).map(([name, values]) => [name, pick(name, values)]),
    ),
  };
}
