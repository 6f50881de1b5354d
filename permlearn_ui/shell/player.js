// Joins the player to Streamlit, which calls this again whenever the data or the theme changes.

function loadLibrary(url) {
  return (window.permlearnPlotly ??= new Promise((onload, onerror) => {
    element("script", "", document.head, { src: url, onload, onerror });
  }));
}

// Python writes the same URL a moment later. Coming first spares the Back button an entry for every pause.
function rememberInUrl({ setting, opening }, value) {
  const url = new URL(location);
  const isBare = [...url.searchParams.keys()].every((name) => name === "present");
  for (const pair of isBare ? Object.entries(opening) : []) url.searchParams.set(...pair);
  url.searchParams.set(setting, value);
  history.replaceState(history.state, "", url);
}

// Streamlit batches the values set in one task and reruns one fragment for them, so players take turns.
function inTurn(send) {
  const sendAlone = () => {
    send();
    return new Promise((done) => setTimeout(done));
  };
  window.permlearnTurn = (window.permlearnTurn ?? Promise.resolve()).then(sendAlone, sendAlone);
}

export default function ({ data, parentElement, setStateValue, setTriggerValue }) {
  const message = readMessage(data);
  const page = document.querySelector("[data-testid=stMainBlockContainer] > div");
  const player = (parentElement.player ??= new Player(parentElement, {}, page));
  player.host = {
    report: (view) => {
      if (view.moved) rememberInUrl(message.header, view.frame + 1);
      inTurn(() => setStateValue("view", view));
    },
    click: (point) => setTriggerValue("click", point),
  };
  loadLibrary(message.header.library).then(() => parentElement.player === player && player.receive(message));
  return () => {
    // Streamlit also cleans up after a call that newer data overtook, while the player is still in use.
    if (parentElement.isConnected) return;
    player.destroy();
    delete parentElement.player;
  };
}
