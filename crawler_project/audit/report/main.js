// The address's fragment holds the view and its filters, so Back works and a view can be bookmarked.

const VIEWS = new Map([["overview", () => {}], ["findings", showFindings], ["pages", showPages], ["page", showPage]]);
const TYPING_PAUSE_MS = 150;

function show() {
  const state = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const view = document.getElementById(VIEWS.has(state.view) ? state.view : "overview");
  for (const other of document.querySelectorAll("[data-view]")) other.hidden = other !== view;
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = tab.hash === place({ view: view.id }) ? "page" : null;
  }
  for (const control of view.querySelector("form")?.elements ?? []) control.value = state[control.name] ?? "";
  VIEWS.get(view.id)(view, state);
  return view;
}

for (const form of document.forms) {
  const view = form.closest("[data-view]");
  let timer;
  form.onsubmit = (event) => event.preventDefault();
  form.oninput = (event) => {
    const state = Object.fromEntries([["view", view.id], ...new FormData(form)].filter(([, value]) => value));
    history.replaceState(null, "", place(state));
    clearTimeout(timer);
    timer = setTimeout(VIEWS.get(view.id), event.target.type === "search" ? TYPING_PAUSE_MS : 0, view, state);
  };
}

addEventListener("hashchange", () => {
  show().querySelector("h2").focus({ preventScroll: true });
  scrollTo(0, 0);
});

addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("[data-view]:not([hidden]) details:not([open])");
  for (const details of closed) {
    details.fill?.();
    details.open = true;
  }
  addEventListener("afterprint", () => closed.forEach((details) => (details.open = false)), { once: true });
});

document.querySelector("nav").hidden = false;
show();
