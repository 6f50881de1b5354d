// The element that embedded.py writes. It answers its player's requests from the messages inside it.

// Among others' content, as in a notebook or on slides, a player keeps its size and takes keys only when focused.
class GuestPlayer extends Player {
  constructor(parent, host) {
    super(parent, host);
    this.root.addEventListener("keydown", (event) => event.defaultPrevented && event.stopPropagation());
  }

  fit() {}

  onKey(event) {
    if (this.root.contains(event.target)) super.onKey(event);
  }
}

async function inflate(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

customElements.define("permlearn-plot", class extends HTMLElement {
  async connectedCallback() {
    const [figures, ...windows] = this.querySelectorAll("script");
    const first = await (this.first ??= inflate(figures.textContent).then(readMessage));
    if (this.player || !this.isConnected) return;
    const report = async ({ wanted: [start, stop], request }) => {
      const held = windows.findLast(({ dataset }) => Number(dataset.start) <= start);
      const { header, floats } = await (start < stop ? inflate(held.textContent).then(readMessage) : first);
      if (player === this.player) player.receive({ header: { ...first.header, ...header, answers: request }, floats });
    };
    const player = (this.player = new (this.closest(".pl-guest") ? GuestPlayer : Player)(this, { report }, this.closest(".pl-page") ?? undefined));
    player.receive(first);
  }

  // A notebook takes outputs off the page as they scroll out of sight, and may bring them back.
  disconnectedCallback() {
    const { player } = this;
    if (!player) return;
    this.first = this.first.then((first) => ({ ...first, header: { ...first.header, frame: player.index } }));
    this.player = undefined;
    player.destroy();
  }
});
