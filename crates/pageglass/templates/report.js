/** @type {(selector: string, root?: ParentNode) => HTMLElement[]} */
const all = (selector, root = document) => /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);

/** @type {(id: string) => string} */
const choice = (id) => /** @type {HTMLSelectElement} */ (document.getElementById(id)).value;

function applyChoices() {
  const [severity, rule, viewport] = ["severity", "rule", "viewport"].map(choice);
  const findings = all(".finding");
  for (const finding of findings) {
    const { dataset } = finding;
    finding.hidden = !(
      (!severity || dataset.severity === severity) &&
      (!rule || dataset.rule === rule) &&
      (!viewport || dataset.widths?.split(" ").includes(viewport))
    );
  }
  const shown = new Set(findings.filter(({ hidden }) => !hidden).map(({ dataset }) => dataset.number));
  for (const mark of all(".mark")) mark.hidden = !shown.has(mark.dataset.number);
  for (const figure of all("figure")) figure.hidden = viewport !== "" && figure.dataset.width !== viewport;
  all("#shown")[0].textContent =
    shown.size < findings.length ? `Showing ${shown.size} of ${findings.length} groups.` : "";
  document.documentElement.dataset.theme = choice("theme");
}

/** @param {HTMLElement} finding */
function showMarksOf(finding) {
  for (const mark of all(".mark")) mark.classList.toggle("chosen", mark.dataset.number === finding.dataset.number);
  all("figure:not([hidden]) .chosen")[0]?.scrollIntoView({ block: "center" });
}

for (const select of all("select")) select.addEventListener("change", applyChoices);
for (const finding of all(".finding")) all("button", finding)[0]?.addEventListener("click", () => showMarksOf(finding));
// A reload keeps the selects' values.
addEventListener("pageshow", applyChoices);
