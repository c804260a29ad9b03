// Runs in Chromium before the page's scripts: scrolls as a reader would, and reads shadow roots.
(() => {
  // A closed root could not be read.
  const attachShadow = Element.prototype.attachShadow;
  Element.prototype.attachShadow = function (options) {
    return attachShadow.call(this, { ...options, mode: "open" });
  };

  // Null if there are no shadow roots. They are written as <template shadowrootmode>.
  window.__crawlerShadowHtml = () => {
    const trees = [document];
    for (const tree of trees)
      for (const element of tree.querySelectorAll("*")) if (element.shadowRoot) trees.push(element.shadowRoot);
    if (trees.length === 1 || document.contentType !== "text/html") return null;
    const root = document.documentElement;
    const start = root.cloneNode().outerHTML.slice(0, -"</html>".length);
    const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "";
    return `${doctype}${start}${root.getHTML({ shadowRoots: trees.slice(1) })}</html>`;
  };

  // With no style sheet, the layout does not tell what scrolls. What the scripts listen to does.
  const watched = new Set(), panes = new Set();
  const { observe, unobserve } = IntersectionObserver.prototype;
  IntersectionObserver.prototype.observe = function (target) {
    observe.call(this, target);
    watched.add(target);
  };
  IntersectionObserver.prototype.unobserve = function (target) {
    unobserve.call(this, target);
    watched.delete(target);
  };
  const listen = EventTarget.prototype.addEventListener;
  EventTarget.prototype.addEventListener = function (type, ...rest) {
    if (type === "scroll") panes.add(this instanceof Element ? this : document);
    return listen.call(this, type, ...rest);
  };

  const nextFrame = window.requestAnimationFrame.bind(window);
  // Observers are told after a frame has been drawn, and on a busy machine long after. A page that gets
  // two moves in one report may heed only the first. An observer of ours is told along with the page's.
  const Observer = IntersectionObserver;
  const told = (resolve) => {
    const own = new Observer(() => (own.disconnect(), resolve()));
    observe.call(own, document.documentElement);
  };
  const drawn = () => new Promise((resolve) => nextFrame(() => nextFrame(() => told(resolve))));
  const scrollers = () => {
    const found = [...panes, ...document.querySelectorAll("[onscroll]")];
    return new Set(window.onscroll || document.onscroll || watched.size ? [document, ...found] : found);
  };
  const scroll = (top) => move([...scrollers()].map((pane) => [pane, top]));
  const move = (moves) => {
    for (const [pane, top] of moves) {
      (pane === document ? window : pane).scrollTo({ top, behavior: "instant" });
      // One that has no scroll bar here would get no event.
      pane.dispatchEvent(new Event("scroll", { bubbles: pane === document }));
    }
    return drawn();
  };
  const count = (tree) =>
    [...tree.querySelectorAll("*")].reduce((sum, { shadowRoot }) => sum + 1 + (shadowRoot ? count(shadowRoot) : 0), 0);

  // The last few of what is watched: the end of a list is among them, and a tall footer may follow it.
  const MOST_STOPS = 10;
  const sizesScrolled = new Set();
  let isAtTop = true;
  window.__crawlerNeedsScroll = () => scrollers().size > 0 && !sizesScrolled.has(count(document));
  window.__crawlerScrollDown = async () => {
    sizesScrolled.add(count(document));
    if (!isAtTop) await scroll(0); // What has stayed in view is only reported when it comes back.
    isAtTop = false;
    for (const target of [...watched].filter((target) => target.isConnected).slice(-MOST_STOPS)) {
      const { top, bottom } = target.getBoundingClientRect();
      if (top >= 0 && bottom <= innerHeight) continue;
      target.scrollIntoView({ block: "center", behavior: "instant" });
      await drawn();
    }
    await scroll(1e9);
  };
  // False if the page has not moved.
  window.__crawlerScrollBack = async () => {
    if (isAtTop) return false;
    __crawlerLists.noteEnds(scrollers());
    await scroll(0);
    return true;
  };
  // One screen on, in each virtual list. False when all are at their ends.
  window.__crawlerScrollOn = async () => {
    const moves = __crawlerLists.gather();
    if (moves.size) await move(moves);
    return moves.size > 0;
  };
})();
