// Building elements. Text from pages only ever becomes text nodes.

const ROWS_AT_FIRST = 100;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter((child) => child || child === 0));
  return made;
}

const span = (className, ...children) => element("span", { className }, ...children);
const number = (value) => value.toLocaleString("en");
const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
const place = (state) => `#${new URLSearchParams(state)}`;

function readable(text) {
  try {
    const decoded = decodeURI(text);
    return /\p{C}/u.test(decoded) ? text : decoded;
  } catch {
    return text;
  }
}

/** The site's own URLs are just their paths. */
const short = (text) => readable(about.origin ? text.replaceAll(`${about.origin}/`, "/") : text);

/** A link to the URL's own view in this report. */
const urlLink = (url) => element("a", { href: place({ view: "page", url }) }, short(url));

const quoted = (text) => text && element("bdi", {}, ` “${text}”`);

/** Fill `list` with the first items, and return it with a button that adds more. */
function growing(list, items, render) {
  const button = element("button", { type: "button", className: "more" });
  let shown = 0;
  function grow() {
    const rows = items.slice(shown, Math.max(ROWS_AT_FIRST, 5 * shown)).map(render);
    rows.forEach((row) => list.append(row));
    shown += rows.length;
    button.textContent = `Show more: ${number(shown)} of ${number(items.length)} are shown`;
    button.hidden = shown === items.length;
    return rows[0];
  }
  button.onclick = () => grow().querySelector("summary, a")?.focus();
  grow();
  return [list, button];
}

/** A `<details>` whose content is only built when it opens. */
function disclosure(summary, makeContent) {
  const details = element("details", {}, element("summary", {}, summary));
  details.fill = once(() => details.appendChild(element("div", {}, makeContent())));
  details.ontoggle = details.fill;
  return details;
}
