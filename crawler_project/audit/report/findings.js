// The view of all findings.

const badge = (check) => span(`badge ${check.severity}`, check.severity);
const advice = (check) => element("p", { className: "advice" }, `${check.why} `, element("b", {}, check.fix));
const changeMark = (finding) => finding.change && span(finding.change === "new" ? "accent" : "good", ` ${finding.change}`);

const detailOf = (finding) => element("bdi", { className: "detail" }, short(finding.detail));

/** What is wrong: a link's target with its fault, or a page's fault. */
function causeOf(finding) {
  return [finding.referrer && urlLink(finding.url), " ", detailOf(finding)];
}

const whereOf = (finding) => [urlLink(finding.page), quoted(finding.text), changeMark(finding)];

const fragmentOf = ({ url, target }) => target && span("detail", ` ${short(url.slice(target.length))}`);

function findingRow(finding) {
  const where = span("where", "on ", whereOf(finding));
  const body = element("div", {}, element("b", {}, finding.check.title), " ", causeOf(finding), where);
  return element("li", { className: "finding" }, badge(finding.check), body);
}

function findingOfPage(finding) {
  const what = [element("b", {}, finding.check.title), " ", causeOf(finding)];
  const text = finding.text && span("where", "Link text:", quoted(finding.text));
  return element("li", { className: "finding" }, badge(finding.check), element("div", {}, ...what, changeMark(finding), text));
}

function causeGroup(findings) {
  const [first] = findings;
  const title = element("div", {}, element("b", {}, first.check.title), " ", short(first.target), " ", detailOf(first));
  return disclosure([badge(first.check), title, span("aside", count(findings.length, first.target ? "link" : "page"))], () => [
    first.referrer && element("p", { className: "advice" }, "The links to ", urlLink(first.target), ":"),
    ...growing(element("ul"), findings, (one) => element("li", {}, whereOf(one), fragmentOf(one))),
  ]);
}

function pageGroup(findings) {
  const [worst] = findings;
  const summary = [badge(worst.check), element("b", {}, short(worst.page)), span("aside", count(findings.length, "finding"))];
  return disclosure(summary, () => [
    element("p", { className: "advice" }, "On ", urlLink(worst.page), ":"),
    ...growing(element("ul"), findings, findingOfPage),
  ]);
}

const GROUPINGS = {
  "": { noun: "cause", render: causeGroup, key: (one) => `${one.check.name} ${one.target} ${one.detail}` },
  page: { noun: "page", render: pageGroup, key: (one) => one.page },
  none: { key: (one) => one },
};

function chooseFindings(state) {
  const matches = searcher(state.search, (one) => [one.url, one.detail, one.referrer, one.text, one.check.name, one.check.title]);
  return (state.change ? allFindings().filter((one) => one.change === state.change) : openFindings())
    .filter((one) => !state.check || state.check === one.check.name || state.check === one.check.severity)
    .filter((one) => one.page.startsWith(state.folder ?? "") && matches(one))
    .sort((one, other) => one.check.rank - other.check.rank);
}

function showFindings(view, state) {
  const findings = chooseFindings(state);
  const grouping = GROUPINGS[state.group] ?? GROUPINGS[""];
  const urlOf = ([first]) => (state.group === "page" ? first.page : first.url);
  const orders = {
    "": (one, other) => one[0].check.rank - other[0].check.rank || other.length - one.length,
    size: (one, other) => other.length - one.length,
    url: (one, other) => compareText(urlOf(one), urlOf(other)),
  };
  const groups = groupBy(findings, grouping.key).sort(orders[state.sort] ?? orders[""]);
  const render = (group) =>
    group.length > 1 ? element("li", { className: "group" }, grouping.render(group)) : findingRow(group[0]);
  const check = checks.get(state.check);

  view.querySelector("[role=status]").textContent =
    count(findings.length, "finding") + (grouping.noun && findings.length ? `, ${count(groups.length, grouping.noun)}` : "");
  view.querySelector(".results").replaceChildren(
    check ? advice(check) : "",
    ...growing(element("ul", { className: "list" }), groups, render),
  );
  view.querySelector(".count button").onclick = () =>
    downloadCsv(
      "findings.csv",
      ["check", "severity", "url", "detail", "referrer", "text"],
      groups.flat().map((one) => [one.check.name, one.check.severity, one.url, one.detail, one.referrer, one.text]),
    );
}
