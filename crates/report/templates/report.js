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
  for (const part of all("[data-width]")) part.hidden = viewport !== "" && part.dataset.width !== viewport;
  all("#shown")[0].textContent =
    shown.size < findings.length ? `Showing ${shown.size} of ${findings.length} groups.` : "";
  document.documentElement.dataset.theme = choice("theme");
}

/** Marks a finding and its boxes. @param {HTMLElement} member */
function choose({ dataset: { number } }) {
  for (const part of all("[data-number]")) part.classList.toggle("chosen", part.dataset.number === number);
}

/**
 * Scrolls the screenshots, and the page only as far as it must, so that the reader keeps their place in the list.
 * @param {HTMLElement | undefined} target
 * @param {number} share How far down the screenshots' box the target should end up.
 */
function reveal(target, share) {
  const figures = target?.closest(".figures");
  if (!target || !figures) return;
  const distance = target.getBoundingClientRect().top - figures.getBoundingClientRect().top;
  figures.scrollTop += distance - figures.clientHeight * share;
  figures.parentElement?.scrollIntoView({ block: "nearest" });
}

/** @param {HTMLElement} finding */
function showMarksOf(finding) {
  choose(finding);
  const marks = all("figure:not([hidden]) .chosen");
  reveal(marks.find((mark) => mark.closest("figure")?.dataset.width === finding.dataset.worst) ?? marks[0], 0.3);
}

/** @param {HTMLElement} mark */
function showFindingOf(mark) {
  choose(mark);
  all(".finding.chosen")[0].scrollIntoView({ block: "nearest" });
}

for (const select of all("select")) select.addEventListener("change", applyChoices);
for (const finding of all(".finding")) all("button", finding)[0]?.addEventListener("click", () => showMarksOf(finding));
for (const mark of all(".mark")) mark.addEventListener("click", () => showFindingOf(mark));
for (const viewer of all(".viewer")) {
  for (const jump of all("button", viewer)) {
    jump.addEventListener("click", () => reveal(all(`figure[data-width="${jump.dataset.width}"]`, viewer)[0], 0));
  }
}
for (const comparison of all(".comparison")) {
  const slider = /** @type {HTMLInputElement} */ (all("input", comparison)[0]);
  slider.addEventListener("input", () => comparison.style.setProperty("--split", `${slider.value}%`));
}
// A reload keeps the selects' values.
addEventListener("pageshow", applyChoices);
