// A figure as an image file. On screen its title and cursor lie outside it, so here they are drawn in.

const IMAGE_ICONS = { png: "camera", svg: "disk" };

function imageButtons(panel) {
  return Object.entries(IMAGE_ICONS).map(([format, icon]) => ({
    name: format,
    title: `Download as ${format.toUpperCase()}`,
    icon: Plotly.Icons[icon],
    click: () => downloadImage(panel, format),
  }));
}

function downloadImage({ plot, root, title, spec, cursorAt }, format) {
  const { width, height, font, _size: margins } = plot._fullLayout;
  const moment = root.closest(".pl-player").querySelector(".pl-position").textContent;
  const size = 1.1 * font.size;
  const wrap = (text) => text.match(new RegExp(`\\S.{0,${Math.floor(width / (0.6 * size))}}(?=\\s|$)|\\S+`, "g")) ?? [];
  const asText = (text) => text.replace(/[&<>$]/g, (character) => `&#${character.charCodeAt(0)};`);
  const lines = [...wrap(title.textContent).map((line) => `<b>${asText(line)}</b>`), ...wrap(moment).map(asText)];
  const room = 1.3 * size * lines.length + 10;
  const cursor = { type: "line", x0: cursorAt, x1: cursorAt, yref: "paper", y0: 0, y1: 1, opacity: 0.6, line: { color: font.color } };
  // The page's text colour is meant for the page's background.
  const isLightText = getComputedStyle(root).color.match(/[\d.]+/g).slice(0, 3).every((channel) => channel > 127);
  const layout = {
    ...plot.layout,
    title: { text: lines.join("<br>"), font: { size }, x: 0, xanchor: "left", y: 1, yanchor: "top", pad: { l: 6, t: lines.length > 1 ? size + 4 : 6 } },
    margin: { ...plot.layout.margin, t: margins.t + room },
    paper_bgcolor: isLightText ? "#16181d" : "white",
    shapes: [...(plot.layout.shapes ?? []), ...(cursorAt == null ? [] : [cursor])],
  };
  const filename = `${title.textContent || spec.name} ${moment}`.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.join("_").slice(0, 80);
  // Hover text is made on demand, and an image needs none.
  const data = plot.data.map(({ customdata, ...trace }) => trace);
  return Plotly.downloadImage({ data, layout }, { format, filename, width, height: height + room, scale: format === "png" ? 2 : 1 });
}
