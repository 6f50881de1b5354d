// Reads the messages that wire.py writes.

function readMessage(bytes) {
  const length = new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(bytes.subarray(4, 4 + length)));
  // Copied, because Streamlit's buffer is not aligned for floats.
  const floats = new Float32Array(new Uint8Array(bytes.subarray(4 + length)).buffer);
  return { header, floats };
}

function readValue(value, floats) {
  if (value === null || typeof value !== "object") return value;
  if (Array.isArray(value)) return value.map((item) => readValue(item, floats));
  if ("$floats" in value) return readArray(value, floats);
  if ("$logs" in value) return readArray(value.$logs, floats, Math.exp);
  if ("$cells" in value) return readCells(value.$cells, floats);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, readValue(item, floats)]));
}

function readArray({ $floats: offset, shape }, floats, transform) {
  const [rows, columns] = shape;
  const stored = floats.subarray(offset, offset + rows * (columns ?? 1));
  const all = transform ? stored.map(transform) : stored;
  if (columns === undefined) return all;
  return Array.from({ length: rows }, (_, row) => all.subarray(row * columns, (row + 1) * columns));
}

// Rows are getters, so that text is made only where the pointer is.
function readCells(encoded, floats) {
  const layers = encoded.map((layer) => ({
    rows: readValue(layer.$logs ?? layer, floats),
    spell: layer.$logs ? spellFromLog : spellNumber,
  }));
  const height = Math.max(...layers.map(({ rows }) => rows.length));
  const width = Math.max(...layers.map(({ rows }) => rows[0].length));
  const broadcast = (items, index) => items[items.length > 1 ? index : 0];
  const cells = new Array(height);
  for (let row = 0; row < height; row++) {
    let made;
    const cell = (_, column) => layers.map(({ rows, spell }) => spell(broadcast(broadcast(rows, row), column)));
    Object.defineProperty(cells, row, { enumerable: true, get: () => (made ??= Array.from({ length: width }, cell)) });
  }
  return cells;
}

function spellNumber(value) {
  if (typeof value !== "number") return value;
  if (Number.isInteger(value) && Math.abs(value) < 1e7) return String(value);
  const rounded = Number(value.toPrecision(4));
  return Math.abs(rounded) < 1e-3 || Math.abs(rounded) >= 1e6 ? rounded.toExponential() : String(rounded);
}

function spellFromLog(log) {
  if (!Number.isFinite(log) || Math.abs(log) < 200) return spellNumber(Math.exp(log));
  // So far out, a 32-bit logarithm no longer fixes four digits of the number itself.
  return `exp(${Number(log.toPrecision(6))})`;
}
