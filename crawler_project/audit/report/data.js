// The blocks of data that data.py writes. Each is parsed when a view first needs it.

const block = (name) => document.getElementById(`data-${name}`).textContent;
const splitLines = (text) => text.split("\n").filter(Boolean);
const rowsOf = (name) => splitLines(block(name)).map((line) => JSON.parse(line));

function once(make) {
  let value;
  return () => (value ??= make());
}

const [about] = rowsOf("about");
const checks = new Map(about.checks.map((check, rank) => [check.name, { ...check, rank }]));

const allFindings = once(() => {
  const strings = rowsOf("strings");
  return rowsOf("findings").map((row) => {
    const [name, url, detail, referrer, text, change] = row.map((place) => strings[place]);
    const target = referrer && url.split("#")[0];
    return { check: checks.get(name), url, detail, referrer, text, change, target, page: referrer || url };
  });
});

const openFindings = once(() => allFindings().filter((finding) => finding.change !== "fixed"));

/** Every URL of the job, by ID. A page also has the columns of `--table pages`. */
const allUrls = once(() => {
  const columns = about.pageColumns.slice(1);
  return new Map(
    rowsOf("urls").map(([id, url, status, outcome, end, before, facts]) => {
      const entry = { id, url, status, outcome, end, before, isPage: Boolean(facts) };
      facts?.forEach((value, place) => (entry[columns[place]] = value));
      return [id, entry];
    }),
  );
});

/** One line of JSON for each page: its ID, and its links. */
const linkLines = once(async () => {
  const binary = atob(block("links"));
  const bytes = new Uint8Array(binary.length);
  for (let place = 0; place < binary.length; place++) bytes[place] = binary.charCodeAt(place);
  const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return splitLines(await new Response(unpacked).text());
});

function linksOfLine(line) {
  const [page, links] = JSON.parse(line);
  return links.map(([target, fragment, text, rel, role]) => ({ page, target, fragment, text, rel, role }));
}

async function linksOut(id) {
  return (await linkLines()).filter((line) => line.startsWith(`[${id},`)).flatMap(linksOfLine);
}

/** Links to the URL, and to those that end at it. Only the lines that name one are parsed. */
async function linksIn(id) {
  const ids = new Set([id, ...[...allUrls().values()].filter((url) => url.end === id).map((url) => url.id)]);
  const mention = new RegExp(`\\[(?:${[...ids].join("|")}),"`);
  return (await linkLines())
    .filter((line) => mention.test(line))
    .flatMap((line) => linksOfLine(line).filter((link) => ids.has(link.target) && link.page !== id));
}

/** Whether an item's texts hold every word of the search, with URLs escaped or not. */
function searcher(search, textsOf) {
  const words = (search ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  return (item) => {
    if (!words.length) return true;
    const texts = textsOf(item).join(" ");
    const text = (texts.includes("%") ? `${texts} ${textsOf(item).map(readable).join(" ")}` : texts).toLowerCase();
    return words.every((word) => text.includes(word));
  };
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    groups.get(key)?.push(item) ?? groups.set(key, [item]);
  }
  return [...groups.values()];
}

const compareText = (one, other) => (one > other) - (one < other);

function downloadCsv(name, columns, rows) {
  const cell = (value) => {
    // A spreadsheet would take text that starts like this for a formula.
    const text = String(value ?? "").replace(/^[=+\-@\t\r]/, "'$&");
    return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  const lines = [columns, ...rows].map((row) => row.map(cell).join(",") + "\r\n");
  const href = URL.createObjectURL(new Blob(["\ufeff", lines.join("")], { type: "text/csv" }));
  element("a", { href, download: name }).click();
}
