// The list of pages, and the view of one URL.

const FACT_LABELS = {
  depth: "Depth", title: "Title", description: "Description", h1: "Main heading", lang: "Language",
  canonical: "Canonical", noindex: "Noindex", in_sitemap: "In a sitemap", words: "Words", size: "Bytes",
  response_ms: "Response, ms", inlinks: "Linking pages",
};
/** Those that are `optional` give way on a phone. */
const LIST_COLUMNS = [
  ["status", "Status", ""], ["depth", "Depth", "optional"], ["inlinks", "Linking pages", "optional"],
  ["words", "Words", "optional"], ["size", "Bytes", "optional"], ["response_ms", "ms", "optional"],
  ["findings", "Findings", ""],
];

const shown = (value) => (typeof value === "number" ? number(value) : ({ true: "yes", false: "no" }[value] ?? value ?? ""));
const statusOf = ({ status }) => span(status >= 400 ? "error" : status >= 300 ? "warning" : "", status ?? "–");

const listedUrls = once(() => {
  const findings = new Map(groupBy(openFindings(), (one) => one.page).map((group) => [group[0].page, group.length]));
  return [...allUrls().values()].map((url) => Object.assign(url, { findings: findings.get(url.url) ?? null }));
});

function pageRow(url) {
  const cells = LIST_COLUMNS.map(([name, , kind]) =>
    element("td", { className: `number ${kind}` }, name === "status" ? statusOf(url) : shown(url[name])),
  );
  const subtitle = element("bdi", { className: "where" }, url.isPage ? url.title : short(url.outcome));
  return element("tr", {}, element("td", {}, urlLink(url.url), subtitle), cells);
}

function showPages(view, { search, folder, sort }) {
  const matches = searcher(search, (url) => [url.url, url.title ?? ""]);
  const urls = listedUrls().filter((url) => url.url.startsWith(folder ?? "") && matches(url));
  if (sort === "url") urls.sort((one, other) => compareText(one.url, other.url));
  else if (sort) urls.sort((one, other) => (other[sort] ?? -1) - (one[sort] ?? -1));
  const pages = urls.filter((url) => url.isPage);
  const headings = LIST_COLUMNS.map(([, label, kind]) => element("th", { className: `number ${kind}` }, label));
  const [body, more] = growing(element("tbody"), urls, pageRow);
  const head = element("thead", {}, element("tr", {}, element("th", {}, "URL"), headings));

  view.querySelector("[role=status]").textContent =
    `${count(pages.length, "page")} and ${count(urls.length - pages.length, "other URL")}`;
  view.querySelector(".results").replaceChildren(
    element("div", { className: "card" }, element("table", { className: "rows" }, head, body), more),
  );
  view.querySelector(".count button").onclick = () =>
    downloadCsv("pages.csv", about.pageColumns, urls.map((url) => about.pageColumns.map((name) => url[name])));
}

function section(title, items, render) {
  const heading = element("h3", {}, `${title} `, span("aside", number(items.length)));
  return element("section", {}, heading, growing(element("ul", { className: "list" }), items, render));
}

/** `other` is the link's far end: an ID, or a URL that the job has not seen. */
function linkRow(link, other, fragment) {
  const known = allUrls().get(other);
  const url = known?.url ?? (typeof other === "string" ? other : "");
  const name = url ? urlLink(url + (fragment ? `#${fragment}` : "")) : "A URL that this file leaves out";
  const marks = [link.role === "link" ? "" : link.role, link.rel].filter(Boolean).join(", ");
  const body = element("div", {}, name, span("where", quoted(link.text), marks && ` (${marks})`));
  return element("li", { className: "finding" }, span("number", statusOf(known ?? {})), body);
}

function pathTo(url) {
  const steps = new Set();
  for (let step = url; step && !steps.has(step); step = allUrls().get(step.before)) steps.add(step);
  const rows = [...steps].reverse().map((step) => element("li", {}, urlLink(step.url)));
  return element("ol", { className: "path", start: 0 }, rows);
}

function factsOf(url) {
  const facts = about.pageColumns.filter((name) => name in FACT_LABELS && shown(url[name]) !== "");
  const isLive = /^https?:/.test(url.url) && !(about.isFolder && url.url.startsWith(`${about.origin}/`));
  return element(
    "div", { className: "card" },
    element("b", {}, short(url.outcome)), " ",
    url.end !== url.id && allUrls().has(url.end) && span("where", "It ends at ", urlLink(allUrls().get(url.end).url)),
    isLive && element("a", { href: url.url, target: "_blank", rel: "noreferrer" }, "Open it in a new tab"),
    element("dl", {}, facts.flatMap((name) => [element("dt", {}, FACT_LABELS[name]), element("dd", { dir: "auto" }, shown(url[name]))])),
  );
}

async function showPage(view, { url: address = "" }) {
  const urls = [...allUrls().values()];
  const url = urls.find((one) => one.url === address) ?? urls.find((one) => one.url === address.split("#")[0]);
  const name = url?.url ?? address;
  const own = openFindings().filter((one) => one.page === name);
  const toIt = openFindings().filter((one) => one.page !== name && one.target === name.split("#")[0]);
  const links = element("div", { className: "columns even" });

  view.querySelector("h2").textContent = short(name);
  view.querySelector(".results").replaceChildren(
    element(
      "div", { className: "columns even" },
      url ? factsOf(url) : element("p", { className: "card" }, "The crawl has no record of this URL."),
      url && element("div", { className: "card" }, element("h3", {}, "Path from the seed"), pathTo(url)),
    ),
    own.length || url?.isPage ? section("Findings on it", own, findingOfPage) : "",
    toIt.length ? section("Findings about links to it", toIt, findingRow) : "",
    links,
  );
  if (!url) return;
  links.append(section("Links in", await linksIn(url.id), (link) => linkRow(link, link.page)));
  const out = await linksOut(url.id);
  if (out.length || url.isPage) links.append(section("Links out", out, (link) => linkRow(link, link.target, link.fragment)));
}
