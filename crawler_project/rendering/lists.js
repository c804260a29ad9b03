// Runs in Chromium before the page's scripts: gathers the rows of virtual lists, which hold only those in view.
// `panes` are what scrolls: the document, or elements.
window.__crawlerLists = (() => {
  const FEWEST_ROWS = 3;
  const scrolling = (pane) => (pane === document ? document.scrollingElement : pane);
  const paneOf = (element, panes) => {
    while (element && !panes.has(element)) element = element.parentNode;
    return element;
  };
  // From top to bottom, which is not their order in a list that reuses its elements.
  const rowsOf = (list, pane) => {
    const origin = (pane === document ? 0 : pane.getBoundingClientRect().top) - scrolling(pane).scrollTop;
    return [...list.children]
      .filter((element) => element.textContent.trim() || element.querySelector("a, img"))
      .map((element) => ({ element, top: element.getBoundingClientRect().top - origin }))
      .sort((one, other) => one.top - other.top);
  };
  const contentOf = ({ element }) =>
    [element.textContent, element.href, ...[...element.querySelectorAll("a, img")].map((e) => e.href ?? e.src)].join();

  let ends = [], lists = [];
  return {
    // With the panes at their ends: the last row of whatever may be a list.
    noteEnds(panes) {
      for (const list of document.querySelectorAll("*")) {
        const pane = list.childElementCount >= FEWEST_ROWS && paneOf(list, panes);
        const rows = pane && scrolling(pane).scrollTop > 0 ? rowsOf(list, pane) : [];
        if (rows.length >= FEWEST_ROWS) ends.push({ list, pane, top: rows.at(-1).top, last: contentOf(rows.at(-1)) });
      }
    },
    // Back at the top: a virtual list has lost that row, and ends higher up. Its rows are no lists themselves.
    find() {
      for (const { list, pane, top, last } of ends) {
        if (!list.isConnected || lists.some((outer) => outer.list.contains(list))) continue;
        const rows = rowsOf(list, pane);
        if (rows.length && rows.at(-1).top < top && !rows.map(contentOf).includes(last))
          lists.push({ list, pane, gathered: [], inView: [] });
      }
    },
    // Gathers the rows that have come into view. Returns each pane that has more, with where to scroll it to.
    gather() {
      const moves = new Map();
      for (const entry of lists) {
        const { list, pane, gathered, inView: before } = entry, rows = rowsOf(list, pane);
        entry.inView = rows.map(contentOf);
        entry.inView.forEach((content, place) => {
          if (before.includes(content)) before.splice(before.indexOf(content), 1);
          else gathered.push(rows[place].element.cloneNode(true));
        });
        const { scrollTop, scrollHeight, clientHeight } = scrolling(pane);
        const step = Math.min(clientHeight, innerHeight);
        if (step && scrollTop + step < scrollHeight - 1 && scrollTop !== entry.scrollTop) moves.set(pane, scrollTop + step);
        entry.scrollTop = scrollTop;
      }
      return moves;
    },
    fill() {
      for (const { list, gathered } of lists) if (gathered.length) list.replaceChildren(...gathered);
    },
  };
})();
