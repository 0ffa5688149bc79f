// Stands in for the preload when the renderer runs in a browser.
const notices = new EventSource("notices");
const listening = new Promise((resolve) => notices.addEventListener("open", resolve, { once: true }));

window.desktop = {
  async invoke(channel, request) {
    await listening;
    const response = await fetch(`invoke/${channel}`, { method: "POST", body: JSON.stringify(request) });
    return response.json();
  },
  listen(listener) {
    notices.addEventListener("message", (event) => listener(JSON.parse(event.data)));
  },
};
