// Answers the player's requests from the messages embedded in the file: the movie first, then its windows.

const [movie, ...windows] = Array.from(document.querySelectorAll('script[type="text/plain"]'), ({ textContent }) => {
  const text = atob(textContent);
  return readMessage(new Uint8Array(text.length).map((_, index) => text.charCodeAt(index)));
});

function answer({ wanted: [start], request }) {
  const { header, floats } = windows.findLast((held) => held.header.start <= start);
  setTimeout(() => player.receive({ header: { ...movie.header, ...header, answers: request }, floats }));
}

const player = new Player(document.querySelector("main"), { report: answer });
player.receive(movie);
