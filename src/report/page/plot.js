// Draws points on a canvas, with uPlot. It takes no input: chart.js does, for every device alike.
import { clock, el, quantity } from "./format.js";

// In the order of drawing.
export const LINES = {
  today: { dash: [6, 4] },
  limit: { dash: [2, 3] },
  tortoise: { width: 1 },
  krr: { width: 1 },
  vpa: { width: 1 },
  fixed: { dash: [8, 3], width: 1.6 },
  wanted: { dash: [2, 3], width: 2 },
  usage: { width: 1 },
  ours: { width: 1.7 },
};

const DAY = 86400;
const TIME_STEPS = [5, 15, 60, 300, 900, 1800, 3600, 7200, 10800, 21600, 43200].concat(
  [1, 2, 3, 7, 14, 30, 90, 365].map((days) => days * DAY),
);
const SIZE_STEPS = {
  cpu: [1e-3, 1e-2, 0.1, 1, 10, 100, 1e3].flatMap((power) => [power, 2 * power, 5 * power]),
  memory: Array.from({ length: 22 }, (_, i) => 2 ** (20 + i)),
};

/** A canvas cannot read CSS variables. Paper is always light. */
function colourOf(name, onPaper) {
  const probe = el("i", { style: `color: var(--${name})` });
  if (onPaper) probe.style.colorScheme = "light";
  document.body.append(probe);
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

function timeLabel(at) {
  if (at % DAY === 0) return clock(at, { day: "numeric", month: "short" });
  return clock(at, { timeStyle: at % 60 === 0 ? "short" : "medium" });
}

/** A point between two gaps has no line to show it. */
function lonePoints(plot, series) {
  const values = plot.data[series];
  const isGap = (i) => (values[i] ?? null) === null;
  const lone = [...values.keys()].filter((i) => !isGap(i) && isGap(i - 1) && isGap(i + 1));
  return lone.length > 0 ? lone : null;
}

function drawKills(plot, kills, colour, scale) {
  const { ctx, bbox } = plot;
  const size = 5 * scale * devicePixelRatio;
  ctx.fillStyle = colour;
  for (const at of kills) {
    const x = plot.valToPos(at, "x", true);
    ctx.fillRect(x - size / 10, bbox.top, size / 5, bbox.height);
    ctx.fill(new Path2D(`M${x},${bbox.top} l${-size},${-1.7 * size} h${2 * size} z`));
  }
}

/**
 * Draws the `shown` lines of `points` in `parent`, over `span` and from zero to `top`. For paper
 * it is drawn at three times the size, to be sharp, and the style sheet fits it to the page.
 */
export function drawPlot(parent, { resource, points, shown, span, top, kills, width, onPaper }) {
  const scale = onPaper ? 3 : 1;
  const colour = (name) => colourOf(name, onPaper);
  const axis = {
    stroke: colour("quiet"),
    font: `${11 * scale}px system-ui, "Liberation Sans", sans-serif`,
    gap: 5 * scale,
    ticks: { show: false },
    grid: { stroke: colour("rule"), width: scale },
  };
  const line = (name) => ({
    stroke: colour(name),
    width: scale * (LINES[name].width ?? 1.3),
    dash: LINES[name].dash?.map((length) => length * scale * devicePixelRatio),
    points: { show: false, filter: lonePoints, size: 3 * scale, fill: colour(name) },
  });
  const edge = { stroke: "transparent", points: { show: false } };
  const { high = points.times.map(() => null), low = high.map((value) => value && 0) } =
    points.values;
  const unbound = ["mousedown", "mousemove", "mouseenter", "mouseleave", "dblclick"];
  const options = {
    width: width * scale,
    height: (onPaper ? 170 : parent.clientHeight) * scale,
    padding: [12 * scale, 18 * scale, 0, 0],
    legend: { show: false },
    cursor: {
      y: false,
      points: { show: false },
      bind: Object.fromEntries(unbound.map((name) => [name, () => null])),
    },
    scales: { x: { time: false, range: span }, y: { range: [0, top] } },
    axes: [
      {
        ...axis,
        size: 22 * scale,
        space: 52 * scale,
        incrs: TIME_STEPS,
        values: (_, ticks) => ticks.map(timeLabel),
      },
      {
        ...axis,
        size: 56 * scale,
        space: 26 * scale,
        incrs: SIZE_STEPS[resource],
        values: (_, ticks) => ticks.map((value) => quantity(resource, value)),
      },
    ],
    series: [{}, edge, edge, ...shown.map(line)],
    bands: [{ series: [1, 2], fill: colour("band") }],
    hooks: { draw: [(plot) => drawKills(plot, kills, colour("limit"), scale)] },
  };
  const data = [points.times, high, low, ...shown.map((name) => points.values[name])];
  return new uPlot(options, data, parent);
}
