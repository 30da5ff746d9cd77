// The page's script: draws the heat maps of each step, and zooms them together.
#include "tools/sfathom/report/page.hpp"

namespace fathom::report {

const std::string_view page_script = R"js(
"use strict";
const FULL_SPEED = 250, NO_DATA = 255, LEFT = 76, TOP = 8, BOTTOM = 24;
const colour = name => getComputedStyle(document.body).getPropertyValue(name);
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

// One RGB triple for each speed, from the style sheet's ramp: 95% of full speed down to 25%.
function palette() {
  const stops = colour("--heat").match(/#\w+/g).map(hex => hex.match(/\w\w/g).map(x => parseInt(x, 16)));
  return Array.from({length: FULL_SPEED + 1}, (_, speed) => {
    const place = clamp((0.95 - speed / FULL_SPEED) / 0.7, 0, 0.9999) * (stops.length - 1);
    const low = Math.floor(place);
    return stops[low].map((part, i) => part + (stops[low + 1][i] - part) * (place - low));
  });
}

function clock(seconds, precision) {
  const digits = clamp(Math.ceil(-Math.log10(precision)), 0, 3);
  if (seconds < 120) return seconds.toFixed(digits) + " s";
  const text = new Date(seconds * 1000).toISOString();
  return Math.floor(seconds / 3600) + text.slice(13, digits > 0 ? 20 + digits : 19);
}

function ticks(from, to, most, steps) {
  const step = steps.find(step => (to - from) / step <= most) ?? to - from;
  const values = [];
  for (let n = Math.ceil(from / step); n * step <= to; n++) values.push(n * step);
  return {values, step};
}
const RANK_STEPS = Array.from({length: 24}, (_, power) => 2 ** power);
const TIME_STEPS = [.001, .002, .005, .01, .02, .05, .1, .2, .5, 1, 2, 5, 10, 15, 30, 60, 120, 300,
                    600, 900, 1800, 3600, 7200, 14400, 43200, 86400, 604800];

class HeatMap {
  constructor(figure, step) {
    const data = figure.dataset;
    Object.assign(this, {step, activity: data.activity, ranks: +data.ranks, columns: +data.columns,
      ranksPerRow: +data.ranksPerRow, columnWidth: +data.columnWidth,
      canvas: figure.querySelector("canvas"), readout: figure.querySelector("output"),
      cells: Uint8Array.from(data.cells.match(/../g) ?? [], hex => parseInt(hex, 16))});
    this.height = Math.min(this.ranks * 30, this.activity === "computation" ? 320 : 192);
    this.canvas.style.height = TOP + this.height + BOTTOM + "px";
    this.canvas.onpointerdown = event => {
      this.drag = {from: this.pointAt(event), pixel: event.offsetX};
      this.canvas.setPointerCapture(event.pointerId);
    };
    this.canvas.onpointermove = event => this.hover(event);
    this.canvas.onpointerup = event => this.release(event);
    this.canvas.onpointerleave = () => { this.readout.textContent = ""; };
    this.canvas.ondblclick = () => step.show(step.whole);
  }

  get width() { return this.canvas.clientWidth - LEFT - 1; }
  x(time) { const v = this.step.view; return LEFT + (time - v.begin) / (v.end - v.begin) * this.width; }
  y(rank) { const v = this.step.view; return TOP + (rank - v.first) / (v.past - v.first) * this.height; }

  pointAt(event) {
    const v = this.step.view;
    return {time: v.begin + clamp((event.offsetX - LEFT) / this.width, 0, .9999) * (v.end - v.begin),
            rank: v.first + clamp((event.offsetY - TOP) / this.height, 0, .9999) * (v.past - v.first)};
  }

  boxTo(point) {
    const from = this.drag.from;
    return {begin: Math.min(from.time, point.time), end: Math.max(from.time, point.time),
            first: Math.min(from.rank, point.rank), past: Math.max(from.rank, point.rank)};
  }

  hover(event) {
    const point = this.pointAt(event), row = Math.floor(point.rank / this.ranksPerRow);
    const first = row * this.ranksPerRow, last = Math.min(first + this.ranksPerRow, this.ranks) - 1;
    const column = Math.floor(point.time / this.columnWidth);
    const speed = this.slowest(row, row + 1, column, column + 1);
    this.readout.textContent = `${first < last ? `ranks ${first}-${last}` : `rank ${first}`} at ` +
      `${clock(point.time, this.columnWidth)}: ` +
      (speed === NO_DATA ? "not measured" : `${Math.round(100 * speed / FULL_SPEED)}% of full speed`);
    if (this.drag) {
      this.draw();
      this.outline(this.boxTo(point), 0);
    }
  }

  release(event) {
    const dragged = this.drag && Math.abs(event.offsetX - this.drag.pixel) > 4;
    this.step.show(dragged ? this.boxTo(this.pointAt(event)) : this.step.view);
    this.drag = null;
  }

  slowest(firstRow, pastRow, firstColumn, pastColumn) {
    let speed = NO_DATA;
    for (let row = firstRow; row < pastRow; row++)
      for (let column = firstColumn; column < Math.min(pastColumn, this.columns); column++)
        speed = Math.min(speed, this.cells[row * this.columns + column] ?? NO_DATA);
    return speed;
  }

  // A pixel takes the slowest cell that it covers, so that scaling hides no slow rank.
  paintCells(pen, scale) {
    const v = this.step.view, ramp = palette();
    const image = pen.createImageData(Math.round(this.width * scale), Math.round(this.height * scale));
    const span = (pixel, pixels, from, to, unit) => {
      const [low, high] = [pixel, pixel + 1].map(p => Math.floor((from + (to - from) * p / pixels) / unit));
      return [low, Math.max(high, low + 1)];
    };
    const columns = Array.from({length: image.width},
                               (_, x) => span(x, image.width, v.begin, v.end, this.columnWidth));
    for (let y = 0; y < image.height; y++) {
      const rows = span(y, image.height, v.first, v.past, this.ranksPerRow);
      columns.forEach(([first, past], x) => {
        const rgb = ramp[this.slowest(rows[0], rows[1], first, past)], at = 4 * (y * image.width + x);
        if (rgb) {
          image.data.set(rgb, at);
          image.data[at + 3] = 255;
        }
      });
    }
    pen.putImageData(image, LEFT * scale, TOP * scale);
  }

  paintAxes(pen) {
    const v = this.step.view;
    pen.font = "12px system-ui, sans-serif";
    pen.fillStyle = colour("--faint");
    pen.strokeStyle = colour("--rule");
    pen.strokeRect(LEFT - .5, TOP - .5, this.width + 1, this.height + 1);
    pen.textBaseline = "middle";
    pen.textAlign = "right";
    for (const rank of ticks(v.first, v.past - 1, this.height / 22, RANK_STEPS).values)
      pen.fillText("rank " + rank, LEFT - 7, this.y(rank + .5));
    pen.textAlign = "center";
    const times = ticks(v.begin, v.end, this.width / 100, TIME_STEPS);
    for (const time of times.values) {
      pen.fillRect(this.x(time) - .5, TOP + this.height, 1, 4);
      pen.fillText(clock(time, times.step), Math.min(this.x(time), LEFT + this.width - 24),
                   TOP + this.height + 15);
    }
  }

  outline(box, padding) {
    const pen = this.canvas.getContext("2d"), x = this.x(box.begin), y = this.y(box.first);
    pen.save();
    pen.beginPath();
    pen.rect(LEFT - 5, TOP - 5, this.width + 6, this.height + 10);
    pen.clip();
    pen.strokeStyle = colour("--mark");
    pen.lineWidth = 1.5;
    pen.strokeRect(x - padding, y - padding, this.x(box.end) - x + 2 * padding,
                   this.y(box.past) - y + 2 * padding);
    pen.restore();
  }

  draw() {
    if (this.width < 1 || this.height < 1) return;
    const scale = devicePixelRatio, pen = this.canvas.getContext("2d");
    this.canvas.width = this.canvas.clientWidth * scale;
    this.canvas.height = this.canvas.clientHeight * scale;
    this.paintCells(pen, scale);
    pen.scale(scale, scale);
    this.paintAxes(pen);
    for (const region of this.step.regions)
      if (region.activity === this.activity)
        this.outline(region, this.y(region.past) - this.y(region.first) < 6 ? 4 : 0);
  }
}

class Step {
  constructor(element) {
    this.element = element;
    this.maps = [...element.querySelectorAll("figure")].map(figure => new HeatMap(figure, this));
    this.whole = {begin: 0, end: Math.max(...this.maps.map(map => map.columns * map.columnWidth)),
                  first: 0, past: this.maps[0].ranks};
    this.regions = [...element.querySelectorAll(".regions [tabindex]")].map(row => {
      const data = row.dataset;
      const region = {activity: data.activity, begin: +data.begin, end: +data.end,
                      first: +data.first, past: +data.last + 1};
      row.onclick = () => {
        this.show(region, 2, 8);
        this.maps.find(map => map.activity === region.activity)?.canvas.scrollIntoView({block: "nearest"});
      };
      row.onkeydown = event => { if (event.key === "Enter") row.click(); };
      return region;
    });
    for (const button of element.querySelectorAll("button"))
      button.onclick = () => this.show(this.view, +button.dataset.zoom);
    this.show(this.whole);
    addEventListener("resize", () => this.show(this.view));
    matchMedia("(prefers-color-scheme: dark)").onchange = () => this.show(this.view);
  }

  // Shows the box, scaled about its middle and kept within the run.
  show(box, factor = 1, leastRows = 1) {
    const fit = (from, to, least, most) => {
      const size = Math.min(Math.max((to - from) * factor, least), most);
      const start = clamp((from + to - size) / 2, 0, most - size);
      return [start, start + size];
    };
    const [begin, end] = fit(box.begin, box.end, 4 * this.maps[0].columnWidth, this.whole.end);
    const [first, past] = fit(box.first, box.past, leastRows * this.maps[0].ranksPerRow, this.whole.past);
    this.view = {begin, end, first: Math.floor(first), past: Math.ceil(past)};
    this.element.dataset.ranksInView = this.view.past - this.view.first;
    this.maps.forEach(map => map.draw());
  }
}

// A step's maps are decoded when it is first opened.
for (const element of document.querySelectorAll("details")) {
  const open = () => {
    if (element.open && element.querySelector("figure")) element.step ??= new Step(element);
  };
  element.ontoggle = open;
  open();
}
)js";

} // namespace fathom::report
