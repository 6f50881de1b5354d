// A click on a download also ends the typing in a box, but would get the file of the page as it was before.
// So such a click is held until the page has been drawn again, and then repeated.

if (!window.permlearnHoldsDownloads) {
  window.permlearnHoldsDownloads = true;
  const BUTTON = "[data-testid=stDownloadButton] button";
  const MOST_MILLISECONDS_TO_START = 1500;
  const app = document.querySelector("[data-testid=stApp]");
  let redrawn;

  const nextRun = () => new Promise((done) => {
    const isIdle = () => app.dataset.testScriptState === "notRunning";
    const finish = () => {
      watcher.disconnect();
      clearTimeout(unchanged);
      requestAnimationFrame(done);
    };
    const watcher = new MutationObserver(() => isIdle() && finish());
    watcher.observe(app, { attributeFilter: ["data-test-script-state"] });
    const unchanged = setTimeout(() => isIdle() && finish(), MOST_MILLISECONDS_TO_START);
  });

  document.addEventListener("change", ({ target }) => {
    if (!target.matches("textarea, [type=text], [type=number]")) return;
    const run = (redrawn = nextRun());
    run.then(() => {
      if (redrawn === run) redrawn = undefined;
    });
  }, true);

  document.addEventListener("click", (event) => {
    const label = event.target.closest(BUTTON)?.textContent;
    if (!label || !redrawn) return;
    event.stopPropagation();
    redrawn.then(() => [...document.querySelectorAll(BUTTON)].find((button) => button.textContent === label)?.click());
  }, true);
}
