// The steps that work on any site.
(data) => ({
  // What a page can know of the entry one step away. Browsers do not show it other sites' entries.
  neighbour() {
    const here = window.navigation?.currentEntry;
    const entry = here && navigation.entries()[here.index + data.by];
    return { alone: history.length < 2, url: entry?.url ?? (data.by < 0 ? document.referrer : "") };
  },
  go() {
    history.go(data.by);
    return true;
  },
  reload() {
    location.reload();
    return true;
  },
  mark() {
    window.macGatewayRan = data.mark;
    return true;
  },
  marked: () => window.macGatewayRan === data.mark,
})[data.step]()
