// The transport bar, the keyboard and the clock. It knows nothing of what the frames mean.

const SPEEDS = [0.25, 0.5, 1, 2, 5, 10, 25, 100];
const REST_MILLISECONDS = 500;
const ICONS = {
  back: "M6 5h2v14H6zM19 5v14L9 12z",
  play: "M7 4v16l13-8z",
  pause: "M6 5h4v14H6zM14 5h4v14h-4z",
  forward: "M16 5h2v14h-2zM5 5v14l10-7z",
};
const [LEAST_FIT, MOST_FIT] = [0.7, 2];
const FOOT_PIXELS = 8;
const PRESSED = ":is(button, [role=button], [role=combobox]):not([aria-expanded=true]), summary, [role=radio], [type=checkbox], .pl-speed";
const TAKES_KEYS = "input, textarea, select, canvas, [contenteditable], [role=slider], [role=radio], [role=tab], [role=menu], [role=listbox]";

class Player {
  // `host` has report(view) and click(customdata). Given the element of the whole `page`, figures grow to fill the window.
  constructor(parent, host, page) {
    this.host = host;
    this.page = page;
    this.root = element("div", "pl-player", parent);
    this.buildBar();
    this.readouts = element("dl", "pl-readouts", this.root);
    this.caption = element("p", "pl-caption", this.root);
    this.board = element("div", "pl-board", this.root);
    this.panels = new Map();
    this.index = 0;
    this.resizing = new ResizeObserver(() => requestAnimationFrame(() => this.onResize()));
    for (const watched of [this.root, page ?? this.root]) this.resizing.observe(watched);
    this.listening = new AbortController();
    const { signal } = this.listening;
    document.addEventListener("keydown", (event) => this.onKey(event), { signal, capture: true });
    document.addEventListener("pointerdown", () => document.body.classList.remove("pl-tabbing"), { signal, capture: true });
    addEventListener("resize", () => {
      this.caption.style.minHeight = "";
      this.onResize();
    }, { signal });
    for (const type of ["pointerdown", "focusin"]) {
      // A control elsewhere may take the player away while it plays, or before it has rested.
      document.addEventListener(type, ({ target }) => {
        if (this.root.contains(target)) this.takeKeyboard();
        else if (this.resting || this.playing) this.rest(true);
      }, { signal, capture: true });
    }
  }

  onResize() {
    if (!this.header || !this.root.isConnected) return;
    if (this.drawIfStale() && this.header.count) this.paint();
    // A caption keeps the most lines that it has needed, so that the figures stay still during playback.
    if (this.caption.offsetHeight) this.caption.style.minHeight = `${this.caption.offsetHeight}px`;
    this.fit();
  }

  buildBar() {
    this.bar = element("div", "pl-bar", this.root, { hidden: true });
    const button = (onclick) => element("button", "pl-button", this.bar, { type: "button", onclick });
    dress(button(() => this.step(-1)), "back", "Step back");
    this.playButton = button(() => this.setPlaying(!this.playing));
    this.playButton.classList.add("pl-play");
    dress(this.playButton, "play", "Play");
    dress(button(() => this.step(1)), "forward", "Step forward");
    this.scrubber = element("input", "pl-scrubber", this.bar, { type: "range" });
    this.scrubber.oninput = () => this.step(this.scrubber.valueAsNumber - 1 - this.index);
    this.position = element("span", "pl-position", this.bar);
    this.speed = element("select", "pl-speed", this.bar, { ariaLabel: "Speed" });
    for (const speed of SPEEDS) {
      this.speed.add(new Option(speed < 1 ? `1 in ${1 / speed} s` : `${speed} a second`, speed));
    }
  }

  receive({ header, floats }) {
    const previous = this.header;
    this.header = header;
    if (header.id !== previous?.id) this.load(header, previous);
    this.drawIfStale();
    if (!header.count) return;
    if (header.epoch !== previous?.epoch) this.moved = this.rested = undefined;
    if (!this.moved) this.setPlaying(false);
    this.index = Math.min(this.moved ? this.index : header.frame, header.count - 1);
    this.reel.add(header.start, header.frames, floats, this.index);
    if (header.answers === this.pending) this.pending = undefined;
    this.paint();
    if (header.id !== previous?.id || header.epoch !== previous.epoch) this.fit();
    this.fetch();
  }

  // Figures grow until the page fills the window. A movie's give up some height to stay above the fold.
  fit() {
    const page = this.page ?? this.root;
    const board = page.querySelector(".pl-bar:not([hidden]) ~ .pl-board");
    const scrolled = this.root.closest("[data-testid=stMain]")?.scrollTop ?? scrollY;
    const now = Number(page.style.getPropertyValue("--pl-fit") || 1);
    const reachingFold = (part, beyond) => {
      const spare = innerHeight - scrolled - part.getBoundingClientRect().bottom + beyond;
      return now * (1 + spare / heightOfFigures(part));
    };
    // What the reader has unfolded does not count, or the figures would jump as it opened.
    const unfolded = [...page.querySelectorAll("details")].reduce((sum, fold) => sum + fold.clientHeight - fold.firstElementChild.offsetHeight, 0);
    const filling = this.page ? Math.min(reachingFold(page, unfolded - FOOT_PIXELS), MOST_FIT) : 0;
    const wraps = [...page.querySelectorAll(".pl-row")].some((row) => row.firstChild.offsetTop !== row.lastChild.offsetTop);
    const least = board && !wraps ? Math.min(Math.max(reachingFold(board, -FOOT_PIXELS), LEAST_FIT), 1) : 1;
    const next = wraps || isNarrow() ? 1 : Math.max(filling, least);
    if (Math.abs(next - now) > 0.02) page.style.setProperty("--pl-fit", next);
  }

  load(header, previous) {
    const shapeOf = (movie) => JSON.stringify(movie?.rows.map((row) => row.map(({ name }) => name)));
    if (shapeOf(header) !== shapeOf(previous)) {
      for (const panel of this.panels.values()) panel.destroy();
      this.panels.clear();
      this.board.replaceChildren();
      const click = (point) => this.header.clickable && point !== undefined && this.host.click(point);
      for (const specs of header.rows) {
        const row = element("div", "pl-row", this.board);
        for (const { name } of specs) this.panels.set(name, new Panel(row, name, click));
      }
    }
    for (const spec of header.rows.flat()) this.panels.get(spec.name).arrange(spec);
    this.reel = new Reel(header.count, header.first);
    this.pending = this.look = undefined;
    this.caption.style.minHeight = "";
    this.bar.hidden = !header.count;
    Object.assign(this.scrubber, { min: this.reel.first + 1, max: header.count, ariaLabel: header.label });
    if (header.speed !== previous?.speed) this.speed.value = header.speed;
  }

  // Figures take their text's colour and size from the page, so a new theme, type size or kind of screen redraws them.
  drawIfStale() {
    const { color, fontSize } = getComputedStyle(this.root);
    const look = color + fontSize + isNarrow();
    if (!this.header || this.look === look) return false;
    for (const panel of this.panels.values()) panel.draw();
    this.look = look;
    this.painted = undefined;
    return true;
  }

  paint() {
    const frame = this.reel.frames.get(this.index);
    this.scrubber.value = this.index + 1;
    this.root.classList.toggle("pl-waiting", !frame);
    if (!frame || this.painted === this.index) return;
    for (const [name, changes] of Object.entries(frame.changes)) this.panels.get(name).change(changes, frame.floats);
    setText(this.position, frame.position);
    setText(this.caption, frame.caption);
    this.scrubber.ariaValueText = frame.position;
    this.showReadouts(Object.entries(frame.readouts));
    this.painted = this.index;
    this.root.dataset.frame = this.index + 1;
  }

  showReadouts(entries) {
    while (this.readouts.children.length > entries.length) this.readouts.lastChild.remove();
    entries.forEach(([label, value], place) => {
      let tile = this.readouts.children[place];
      if (!tile) {
        tile = element("div", "", this.readouts);
        for (const tag of ["dt", "dd"]) element(tag, "", tile);
      }
      setText(tile.firstChild, label);
      setText(tile.lastChild, value);
    });
  }

  // One request at a time; each answer prompts the next, until everything near is here.
  fetch() {
    if (this.pending) return;
    const [start, stop] = this.reel.wanted(this.index);
    this.root.dataset.loaded = start === stop;
    if (start < stop) this.report([start, stop]);
  }

  report(wanted) {
    const { id, epoch } = this.header;
    // Frames passed during playback are not worth a place in the URL.
    if (this.moved && !this.playing) this.rested = this.index;
    this.pending = Math.random();
    this.host.report({ id, epoch, wanted, moved: this.rested !== undefined, frame: this.rested, request: this.pending });
  }

  seek(index) {
    this.index = Math.max(this.reel.first, Math.min(index, this.header.count - 1));
    this.moved = true;
    this.paint();
    this.fetch();
    this.reportAtRest();
  }

  reportAtRest() {
    clearTimeout(this.resting);
    this.resting = setTimeout(() => this.rest(), REST_MILLISECONDS);
  }

  rest(evenIfPlaying = false) {
    clearTimeout(this.resting);
    this.resting = undefined;
    if (this.playing && !evenIfPlaying) return;
    if (this.moved) this.rested = this.index;
    this.report(this.reel.wanted(this.index));
  }

  step(frames) {
    this.setPlaying(false);
    this.seek(this.index + frames);
  }

  setPlaying(playing) {
    if (playing === Boolean(this.playing)) return;
    this.playing = playing;
    dress(this.playButton, playing ? "pause" : "play", playing ? "Pause" : "Play");
    cancelAnimationFrame(this.clock);
    if (!playing) return this.reportAtRest();
    this.seek(this.index === this.header.count - 1 ? 0 : this.index);
    let due = 0;
    let last;
    const tick = (now) => {
      this.clock = requestAnimationFrame(tick);
      const speed = Number(this.speed.value);
      // Up to 25 a second every frame is shown, however slow the machine; above that, frames are skipped.
      const stride = Math.ceil(speed / 25);
      due = Math.min(due + ((now - (last ?? now)) * speed) / 1000, 2 * stride);
      last = now;
      if (due < stride || this.painted !== this.index) return;
      due -= stride;
      this.seek(this.index + stride);
      if (this.index === this.header.count - 1) this.setPlaying(false);
    };
    this.clock = requestAnimationFrame(tick);
  }

  // Of several players on a page, the keys go to the one used last, or else the first.
  takeKeyboard() {
    if (!this.header?.count) return;
    for (const bar of document.querySelectorAll(".pl-bar")) bar.classList.toggle("pl-keyed", bar === this.bar);
  }

  onKey(event) {
    if (event.key === "Tab") document.body.classList.add("pl-tabbing");
    const keyed = document.querySelector(".pl-keyed") ?? document.querySelector(".pl-bar:not([hidden])");
    if (keyed !== this.bar || event.ctrlKey || event.metaKey || event.altKey) return;
    const { target, key } = event;
    // A button or a closed menu keeps the keys only for someone who reached it by keyboard.
    const wasClicked = target.matches(`body:not(.pl-tabbing) :is(${PRESSED})`);
    if (target !== this.scrubber && !wasClicked && target.closest(TAKES_KEYS)) return;
    if (key === "ArrowLeft" || key === "ArrowRight") this.step((key === "ArrowLeft" ? -1 : 1) * (event.shiftKey ? 10 : 1));
    else if (key === " " && (wasClicked || this.bar.contains(target) || !target.closest("button, summary"))) this.setPlaying(!this.playing);
    else return;
    event.preventDefault();
    if (wasClicked) {
      event.stopPropagation();
      target.blur();
    }
  }

  destroy() {
    cancelAnimationFrame(this.clock);
    clearTimeout(this.resting);
    this.resizing.disconnect();
    this.listening.abort();
    for (const panel of this.panels.values()) panel.destroy();
    this.root.remove();
  }
}

// Figures that stand side by side count once.
function heightOfFigures(part) {
  const boxes = [...part.querySelectorAll(".pl-stage")].map((stage) => stage.getBoundingClientRect());
  let [height, reached] = [0, -Infinity];
  for (const { top, bottom } of boxes.sort((one, other) => one.top - other.top)) {
    height += Math.max(0, bottom - Math.max(top, reached));
    reached = Math.max(reached, bottom);
  }
  return height;
}

function dress(button, icon, label) {
  button.innerHTML = `<svg viewBox="0 0 24 24" aria-hidden="true"><path d="${ICONS[icon]}"/></svg>`;
  button.ariaLabel = button.title = label;
}
