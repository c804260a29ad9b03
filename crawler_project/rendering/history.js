// Runs in Chromium before the page's scripts: follows what they do to its address.
(() => {
  const addressOf = (url) => url.split("#")[0];
  const opened = addressOf(location.href);
  const destinations = new Map();
  window.navigation?.addEventListener("navigate", (event) => {
    const { url } = event.destination;
    // A move to about:blank makes no request that could be refused.
    if (url.startsWith("about:")) event.preventDefault();
    destinations.set(addressOf(url), url);
  });
  // A request has no fragment, but the move that made it may have had one.
  window.__crawlerDestination = (url) => destinations.get(url) ?? url;

  // After pushState, a click leads on from the new address. Files were loaded from the old one, so no <base> will do.
  window.__crawlerResolveLinks = () => {
    if (addressOf(location.href) === opened) return;
    for (const link of document.links) if (!link.getAttribute("href").startsWith("#")) link.href = link.href;
  };
})();
