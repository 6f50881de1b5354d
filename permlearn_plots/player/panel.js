// One Plotly figure, with its title and an optional cursor.

const USUAL_TYPE_PIXELS = 15;
const isNarrow = () => innerWidth <= 700;

function element(tag, className, parent, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), { className }, properties));
}

function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

class Panel {
  constructor(parent, name, onClick) {
    this.root = element("figure", "pl-panel", parent);
    this.root.dataset.panel = name;
    this.title = element("figcaption", "pl-title", this.root);
    this.stage = element("div", "pl-stage", element("div", "pl-scroll", this.root));
    this.plot = element("div", "pl-plot", this.stage);
    this.cursor = element("div", "pl-cursor", this.stage, { hidden: true });
    this.onClick = onClick;
    // The buttons are listed one by one, so that none can send a figure to a cloud service. They are made once:
    // new ones make plotly.js start the figure afresh, and two such starts at a time chase each other for ever.
    this.config = { displaylogo: false, showTips: false, modeBarButtons: [[...imageButtons(this), "resetScale2d"]] };
    this.resizing = new ResizeObserver(() => {
      const { clientWidth, clientHeight, _fullLayout: drawn } = this.plot;
      const stale = drawn && clientWidth && (drawn.width !== clientWidth || drawn.height !== clientHeight);
      if (stale) Plotly.Plots.resize(this.plot);
    });
    this.resizing.observe(this.plot);
  }

  // Sizes come first for every panel, so that no figure is drawn at a width it will not keep.
  arrange(spec) {
    this.spec = spec;
    setText(this.title, spec.title);
    this.root.style.flex = `${spec.share} 1 0`;
    this.root.style.minWidth = `min(100%, ${spec.least_width}px)`;
    this.stage.style.minWidth = `${spec.least_width}px`;
    this.stage.style.height = `calc(var(--pl-fit, 1) * max(${spec.height}px, min(${spec.height / 7.68}vh, ${spec.height / 13.66}vw)))`;
  }

  draw() {
    const { data, layout } = JSON.parse(this.spec.figure);
    for (const [part, changes] of Object.entries(isNarrow() ? this.spec.narrow : {})) Object.assign(layout[part], changes);
    const { color, fontFamily, fontSize } = getComputedStyle(this.root);
    layout.font = { color, family: fontFamily, size: 0.85 * parseFloat(fontSize), ...layout.font };
    for (const name of ["xaxis", "yaxis"]) layout.template.layout[name].title.font = { size: layout.font.size };
    // Margins are written for the usual type size.
    const margin = (layout.margin = { ...layout.template.layout.margin, ...layout.margin });
    const typeScale = parseFloat(fontSize) / USUAL_TYPE_PIXELS;
    for (const side of "lrtb") margin[side] *= typeScale;
    // So are the numbers in cells, which can grow only as far as their cells have.
    const cellScale = Math.max(1, Math.min(typeScale, this.stage.clientHeight / this.spec.height));
    for (const { textfont } of data) if (textfont?.size) textfont.size *= cellScale;
    // A finger on a figure should scroll the page.
    if (matchMedia("(pointer: coarse)").matches) layout.dragmode = false;
    const isNew = !this.plot.data;
    Plotly.react(this.plot, data, layout, this.config);
    this.shown = this.cursorAt = undefined;
    this.placeCursor();
    if (!isNew) return;
    this.plot.on("plotly_afterplot", () => this.placeCursor());
    this.plot.on("plotly_click", ({ points }) => this.onClick(points[0]?.customdata));
  }

  change({ title, cursor, ...paths }, floats) {
    setText(this.title, title ?? this.spec.title);
    const signature = JSON.stringify(paths);
    const same = this.shown?.signature === signature && this.shown.floats === floats;
    if (signature !== "{}" && !same) this.update(paths, floats);
    this.shown = { signature, floats };
    this.cursorAt = cursor;
    this.placeCursor();
  }

  update(paths, floats) {
    const traces = new Map();
    const layout = {};
    for (const [path, encoded] of Object.entries(paths)) {
      const [, index, attribute] = path.match(/^(?:data\[(\d+)\]|layout)\.(.+)$/);
      const value = readValue(encoded, floats);
      if (index === undefined) layout[attribute] = value;
      else traces.set(Number(index), { ...traces.get(Number(index)), [attribute]: value });
    }
    redraw(this.plot, traces, layout);
  }

  // The cursor lies over the figure rather than in it, so that moving it redraws nothing.
  placeCursor() {
    const { xaxis, yaxis } = this.plot._fullLayout;
    const x = this.cursorAt == null ? NaN : xaxis.d2p(this.cursorAt);
    this.cursor.hidden = !(x >= -1 && x <= xaxis._length + 1);
    if (this.cursor.hidden) return;
    this.cursor.style.height = `${yaxis._length}px`;
    this.cursor.style.transform = `translate(${xaxis._offset + x}px, ${yaxis._offset}px)`;
  }

  destroy() {
    this.resizing.disconnect();
    Plotly.purge(this.plot);
  }
}
