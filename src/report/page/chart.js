// One resource of one container over time: its legend, values and zoom, by mouse, touch or keys.
import {
  button,
  clock,
  counted,
  el,
  quantity,
  RESOURCES,
  RULES,
  setChildren,
  swatch,
} from "./format.js";
import { drawPlot, LINES } from "./plot.js";
import { pointsIn, unpack } from "./series.js";
import { keyOf, state, writeUrl } from "./state.js";

// In the order of the legend.
const LINE_NAMES = {
  usage: "Usage",
  ours: "Ours, applied",
  wanted: "We want now",
  fixed: RULES.fixed,
  today: RULES.today,
  vpa: RULES.vpa,
  krr: RULES.krr,
  tortoise: RULES.tortoise,
  limit: "Limit",
};
const FEWEST_POINTS = 6;
const LEAST_DRAG_PIXELS = 10;
const PAPER_WIDTH = 340;

const charts = new Set();
// The time under each chart's cursor, which outlives the chart when a live page is drawn again.
const cursors = new Map();
let printing = false;

function stepInWords(seconds) {
  if (seconds < 60) return counted(seconds, "second");
  return seconds < 7200 ? counted(seconds / 60, "minute") : counted(seconds / 3600, "hour");
}

class Chart {
  constructor(container, resource) {
    const finding = container[resource];
    this.resource = resource;
    this.key = keyOf(container);
    this.id = `chart ${resource} ${this.key}`;
    this.kills = resource === "memory" ? container.oomKills : [];
    this.series = unpack(finding.chart);
    const { values } = this.series;
    if (finding.fixed) values.fixed = values.usage.map(() => finding.fixed.request);
    if (finding.heldBy) values.wanted = values.usage.map(() => finding.rules.ours.request);

    this.area = el("div", {
      id: this.id,
      class: "plot",
      tabindex: 0,
      role: "slider",
      "aria-label": `${RESOURCES[resource]} over time. Arrow keys read values, and + and - zoom.`,
      "aria-valuemin": 0,
      onkeydown: (event) => this.onKey(event),
      onpointerdown: (event) => this.onPress(event),
      onpointermove: (event) => this.onMove(event),
      onpointerup: (event) => this.onRelease(event),
      onpointercancel: () => this.endDrag(),
      onpointerleave: (event) => event.pointerType === "mouse" && this.point(undefined),
      ondblclick: () => this.zoomTo(undefined),
    });
    this.caption = el("span", { class: "caption quiet" });
    this.element = el("div", { class: "chart" }, this.area, this.toolbar(), this.legend());
    // This also draws it for the first time, once it has a width.
    this.observer = new ResizeObserver(() => this.draw());
    this.observer.observe(this.area);
  }

  toolbar() {
    const tool = (name, label, onclick) =>
      button({ id: `${name} ${this.id}`, "aria-label": name, title: name, onclick }, label);
    return el(
      "div",
      { class: "toolbar" },
      this.caption,
      el(
        "span",
        { class: "screen-only" },
        tool("Zoom in", "+", () => this.zoomBy(1 / 2)),
        tool("Zoom out", "−", () => this.zoomBy(2)),
        tool("Show all of the history", "All", () => this.zoomTo(undefined)),
      ),
    );
  }

  legend() {
    this.entries = Object.keys(LINE_NAMES)
      .filter((name) => this.series.values[name])
      .map((name) => {
        const onclick = () => {
          if (!state.hide.delete(name)) state.hide.add(name);
          writeUrl();
          drawCharts();
        };
        const value = el("b");
        const toggle = button(
          { id: `${name} ${this.id}`, class: `line-${name}`, onclick },
          swatch(name, LINES[name].dash && (LINES[name].dash[0] > 3 ? "dashed" : "dotted")),
          `${LINE_NAMES[name]} `,
          value,
        );
        return { name, toggle, value };
      });
    return el(
      "div",
      { class: "legend" },
      this.entries.map(({ toggle }) => toggle),
      this.series.values.high && el("span", { class: "band" }, swatch("band"), "Expected usage"),
      this.kills.length > 0 && el("span", { class: "kill" }, "▼ OOM kill"),
    );
  }

  span() {
    const whole = [this.series.from, this.series.until];
    const [from, until] = state.zoom.get(this.key) ?? whole;
    const part = [Math.max(from, whole[0]), Math.min(until, whole[1])];
    return part[0] < part[1] ? part : whole;
  }

  highest(name) {
    return Math.max(0, ...this.points.values[name]);
  }

  /** A request far above the usage would flatten the rest, unless it is one that we end with. */
  topOf(shown) {
    const { values } = this.points;
    const cap = Math.max(
      4 * this.highest("usage") + (this.resource === "cpu" ? 0.01 : 2 ** 25),
      ...["ours", "wanted", "fixed"].map((name) => values[name]?.findLast(Boolean) ?? 0),
    );
    const least = this.resource === "cpu" ? 0.002 : 2 ** 21;
    const tops = [...shown, "usage"].map((name) => this.highest(name));
    return 1.06 * Math.min(cap, Math.max(least, ...tops));
  }

  draw() {
    const onPaper = printing || matchMedia("print").matches;
    const width = onPaper ? PAPER_WIDTH : this.area.clientWidth;
    if (width === 0) return;
    const span = this.span();
    this.points = pointsIn(this.series, span, Math.max(300, 0.6 * width));
    const shown = Object.keys(LINES).filter(
      (name) => this.points.values[name] && !state.hide.has(name),
    );
    this.top = this.topOf(shown);
    const kills = this.kills
      .map((at) => Math.min(Math.max(at, this.series.from), this.series.until))
      .filter((at) => span[0] <= at && at <= span[1]);
    this.plot?.destroy();
    const { resource, points, top } = this;
    this.plot = drawPlot(this.area, { resource, points, shown, span, top, kills, width, onPaper });
    this.area.setAttribute("aria-valuemax", points.times.length - 1);
    // uPlot lays itself out in a microtask.
    queueMicrotask(() => this.showValues(onPaper ? undefined : this.index()));
  }

  /** Of the point nearest to the cursor. */
  index() {
    const at = cursors.get(this.id);
    if (at === undefined) return undefined;
    const distances = this.points.times.map((time) => Math.abs(time - at));
    return distances.indexOf(Math.min(...distances));
  }

  point(at) {
    cursors.set(this.id, at);
    if (this.plot) this.showValues(this.index());
  }

  showValues(index) {
    const { times, values, step } = this.points;
    const reading = index !== undefined;
    const parts = { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" };
    const when = (at) => clock(at, { ...parts, second: step < 60 ? "2-digit" : undefined });
    const [from, until] = this.span();
    setChildren(
      this.caption,
      reading
        ? el("b", {}, `${when(times[index])} UTC`)
        : `${when(from)} to ${when(until)}, a point every ${stepInWords(step)}`,
    );
    for (const { name, toggle, value } of this.entries) {
      const above = this.highest(name) > this.top && !state.hide.has(name);
      toggle.setAttribute("aria-pressed", !state.hide.has(name));
      if (reading) value.textContent = quantity(this.resource, values[name][index]);
      else value.textContent = above ? `↑ ${quantity(this.resource, this.highest(name))}` : "";
    }
    const spoken = [this.caption, ...(reading ? this.entries.map(({ toggle }) => toggle) : [])];
    this.area.setAttribute("aria-valuenow", index ?? 0);
    this.area.setAttribute("aria-valuetext", spoken.map((part) => part.textContent).join(", "));
    const left = reading ? Math.max(0, this.plot.valToPos(times[index], "x")) : -10;
    this.plot.setCursor({ left, top: reading ? 0 : -10 });
  }

  /** A container's charts zoom together. Without a span, they show the whole history. */
  zoomTo(span) {
    const { from, until, width } = this.series;
    const length = span ? Math.max(span[1] - span[0], FEWEST_POINTS * width) : Infinity;
    if (length >= until - from) {
      state.zoom.delete(this.key);
    } else {
      const start = Math.min(Math.max((span[0] + span[1] - length) / 2, from), until - length);
      state.zoom.set(this.key, [Math.round(start), Math.round(start + length)]);
    }
    writeUrl();
    for (const chart of charts) if (chart.key === this.key) chart.draw();
  }

  zoomBy(factor) {
    const [from, until] = this.span();
    const cursor = cursors.get(this.id);
    const middle = from <= cursor && cursor <= until ? cursor : (from + until) / 2;
    const half = (factor * (until - from)) / 2;
    this.zoomTo([middle - half, middle + half]);
  }

  /** Past the edge of a zoomed chart, the span moves along. */
  moveCursor(points) {
    const { times } = this.points;
    const now = this.index() ?? (points > 0 ? -1 : times.length);
    const next = Math.min(Math.max(now + points, 0), times.length - 1);
    this.point(times[next]);
    if (next !== now) return;
    const [from, until] = this.span();
    const shift = (Math.sign(points) * (until - from)) / 2;
    this.zoomTo([from + shift, until + shift]);
  }

  onKey(event) {
    const points = event.shiftKey ? 10 : 1;
    const action = {
      ArrowLeft: () => this.moveCursor(-points),
      ArrowRight: () => this.moveCursor(points),
      Home: () => this.point(this.points.times[0]),
      End: () => this.point(this.points.times.at(-1)),
      "+": () => this.zoomBy(1 / 2),
      "=": () => this.zoomBy(1 / 2),
      "-": () => this.zoomBy(2),
      Escape: () => {
        cursors.delete(this.id);
        this.zoomTo(undefined);
      },
    }[event.key];
    if (!action || !this.plot || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  pixelOf(event) {
    const { left, width } = this.plot.over.getBoundingClientRect();
    return Math.min(Math.max(event.clientX - left, 0), width);
  }

  onPress(event) {
    if (!this.plot || event.button !== 0 || !event.isPrimary) return;
    this.dragFrom = this.pixelOf(event);
    this.area.setPointerCapture(event.pointerId);
    this.onMove(event);
  }

  onMove(event) {
    if (!this.plot || !event.isPrimary) return;
    const pixel = this.pixelOf(event);
    this.point(this.plot.posToVal(pixel, "x"));
    if (this.dragFrom === undefined) return;
    const [left, width] = [Math.min(pixel, this.dragFrom), Math.abs(pixel - this.dragFrom)];
    this.plot.setSelect({ left, width, top: 0, height: this.plot.over.clientHeight }, false);
  }

  onRelease(event) {
    if (this.dragFrom === undefined) return;
    const pixels = [this.dragFrom, this.pixelOf(event)].sort((a, b) => a - b);
    this.endDrag();
    if (pixels[1] - pixels[0] < LEAST_DRAG_PIXELS) return;
    cursors.delete(this.id);
    this.zoomTo(pixels.map((pixel) => this.plot.posToVal(pixel, "x")));
  }

  endDrag() {
    this.dragFrom = undefined;
    this.plot?.setSelect({ left: 0, width: 0, top: 0, height: 0 }, false);
  }
}

export function chartOf(container, resource) {
  const chart = new Chart(container, resource);
  charts.add(chart);
  return chart.element;
}

/** Frees the charts that have left the page. */
export function dropCharts() {
  for (const chart of charts) {
    if (chart.element.isConnected) continue;
    chart.observer.disconnect();
    chart.plot?.destroy();
    charts.delete(chart);
  }
}

export function drawCharts() {
  for (const chart of charts) chart.draw();
}

export function setPrinting(value) {
  printing = value;
  drawCharts();
}

export const isDragging = () => [...charts].some((chart) => chart.dragFrom !== undefined);
