// The frames that have arrived, and which to ask for next.

const MOST_BYTES = 256 * 2 ** 20;
const MOST_AHEAD = 4000;

class Reel {
  // An offline file may hold only the frames from `first` on.
  constructor(count, first = 0) {
    this.count = count;
    this.first = first;
    this.frames = new Map();
    this.bytesPerFrame = 1;
  }

  add(start, frames, floats, around) {
    if (!frames.length) return;
    frames.forEach((frame, offset) => this.frames.set(start + offset, { ...frame, floats }));
    this.bytesPerFrame = Math.max(floats.byteLength / frames.length, 1);
    for (const index of this.frames.keys()) {
      if (Math.abs(index - around) > 1.5 * this.reach) this.frames.delete(index);
    }
  }

  get reach() {
    return Math.max(8, Math.min(MOST_AHEAD, Math.floor(MOST_BYTES / 3 / this.bytesPerFrame)));
  }

  // The nearest gap as [start, stop), or an empty range. People mostly move forwards.
  wanted(around) {
    const first = Math.max(this.first, around - this.reach);
    const end = Math.min(this.count, around + this.reach);
    let ahead = around;
    while (ahead < end && this.frames.has(ahead)) ahead++;
    let behind = around - 1;
    while (behind >= first && this.frames.has(behind)) behind--;

    if (ahead < end && (behind < first || ahead - around <= 8 * (around - behind))) {
      let stop = ahead + 1;
      while (stop < end && !this.frames.has(stop)) stop++;
      return [ahead, stop];
    }
    if (behind < first) return [0, 0];
    // Windows are made forwards and may be cut short, so reach back no further than is loaded already.
    const earliest = Math.max(first, behind - (around - behind) - 8);
    let start = behind;
    while (start > earliest && !this.frames.has(start - 1)) start--;
    return [start, behind + 1];
  }
}
