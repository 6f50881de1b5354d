// Unpacks plotly.js, the player and its styles into a notebook's page, once.

async function loadPlayer(script, styles) {
  if (window.permlearnPlayerLoaded) return;
  window.permlearnPlayerLoaded = true;
  const unpack = (base64) => {
    const text = atob(base64);
    const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).text();
  };
  const add = (tag, textContent, more) => document.head.append(Object.assign(document.createElement(tag), { textContent }, more));
  add("style", await unpack(styles));
  // A module keeps its names to itself, and the wait lets every plot's frames be parsed first.
  if (document.readyState === "loading") await new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));
  add("script", await unpack(script), { type: "module" });
}
