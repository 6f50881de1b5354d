// Answers each player's requests from the messages embedded beside it: the figures first, then any windows.

for (const host of document.querySelectorAll(".pl-host")) {
  const [first, ...windows] = Array.from(host.querySelectorAll("script"), ({ textContent }) => {
    const text = atob(textContent);
    return readMessage(new Uint8Array(text.length).map((_, index) => text.charCodeAt(index)));
  });
  const report = ({ wanted: [start], request }) => {
    const { header, floats } = windows.findLast((held) => held.header.start <= start);
    setTimeout(() => player.receive({ header: { ...first.header, ...header, answers: request }, floats }));
  };
  const player = new Player(host, { report });
  player.receive(first);
}
