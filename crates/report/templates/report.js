/**
 * @typedef {[x: number, y: number, width: number, height: number]} Box In a screenshot's own pixels.
 * @typedef {{ figure: string, page: number, width: number, boxes: Box[], count: number, after?: [string, Box] }} Sighting
 * @typedef {{ widths: [number, number][], pages: number[], sightings: Sighting[], first: number | null, isChange: boolean }} Facts
 * @typedef {Facts & { row: HTMLDetailsElement }} Fault
 */

/** Around a box in a cropped picture, and the crop's limits. */
const [MARGIN, MIN_WIDTH, MIN_HEIGHT, MAX_HEIGHT] = [80, 560, 260, 520];
/** Before and after stand side by side until they would be smaller than this. */
const MIN_SCALE = 0.4;
const SCREEN_HEIGHT = 900;
const LABEL_SIDE = 24;

/** @type {(selector: string, root?: ParentNode) => HTMLElement[]} */
const all = (selector, root = document) => /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);

/** For what the template always has. @type {(selector: string, root?: ParentNode) => any} */
const one = (selector, root = document) => root.querySelector(selector);

/** @type {(id: string) => string} */
const choice = (id) => one(`select#${id}`)?.value ?? "";

/** @type {(tag: string, className: string, ...children: (Node | string)[]) => HTMLElement} */
function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

/** @type {(value: number, low: number, high: number) => number} */
const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

/** @type {Fault[]} */
const faults = all(".finding").map((row) => ({ ...JSON.parse(row.dataset.facts ?? ""), row }));
const shownFaults = () => faults.filter(({ row }) => !row.hidden);

// There is one viewer, which moves to the chosen fault and keeps its switches.
const [controls, views] = all(".controls, .views", one("#viewer").content).map((part) => document.adoptNode(part));
/** @type {HTMLSelectElement} */
const pageList = one("select", controls);
/** @type {(name: string) => boolean} */
const isOn = (name) => one(`[name=${name}]`, controls).checked;

/** @type {Fault | undefined} */
let chosen;
/** @type {Sighting | undefined} */
let sighted;

/**
 * The part of a picture around a box, or its top.
 * @param {Box} whole
 * @param {Box | undefined} box
 * @returns {Box}
 */
function cropOf(whole, box) {
  if (isOn("whole")) return whole;
  if (!box) return [0, 0, whole[2], Math.min(whole[3], SCREEN_HEIGHT)];
  const [x, y, width, height] = box;
  const across = Math.min(whole[2], Math.max(width + 2 * MARGIN, MIN_WIDTH));
  const down = Math.min(whole[3], clamp(height + 2 * MARGIN, MIN_HEIGHT, MAX_HEIGHT));
  const top = y - Math.max(MARGIN, (down - height) / 2);
  return [clamp(x - (across - width) / 2, 0, whole[2] - across), clamp(top, 0, whole[3] - down), across, down];
}

/** @type {(element: HTMLElement, box: Box, crop: Box) => HTMLElement} */
function place(element, [x, y, width, height], [left, top, across, down]) {
  const shares = [(x - left) / across, (y - top) / down, width / across, height / down];
  for (const [at, name] of ["left", "top", "width", "height"].entries()) {
    element.style.setProperty(name, `${shares[at] * 100}%`);
  }
  return element;
}

/** @type {(one: Box, two: Box) => boolean} */
const meets = ([x, y, width, height], [left, top, across, down]) =>
  x < left + across && left < x + width && y < top + down && top < y + height;

/** @type {(figure: string) => Box} */
function extentOf(figure) {
  const image = one(`#${figure} img`);
  return [0, 0, Number(image.getAttribute("width")), Number(image.getAttribute("height"))];
}

/** @type {(figure: string, crop: Box, caption: (Node | string)[], marks: HTMLElement[]) => HTMLElement} */
function view(figure, crop, caption, marks) {
  const picture = place(one(`#${figure} .picture`).cloneNode(true), extentOf(figure), crop);
  one("img", picture).loading = "eager";
  const frame = make("div", "frame", picture, ...marks);
  frame.style.aspectRatio = `${crop[2]} / ${crop[3]}`;
  const body = isOn("whole") ? Object.assign(make("div", "scroller", frame), { tabIndex: 0 }) : frame;
  const element = make("figure", "", make("figcaption", "", ...caption), body);
  element.style.cssText = `flex: ${crop[2]} 1 ${crop[2] * (isOn("whole") ? 1 : MIN_SCALE)}px; max-width: ${crop[2]}px`;
  return element;
}

/** @type {(fault: Fault, box: Box, crop: Box) => HTMLElement} */
function markOf(fault, box, crop) {
  const mark = place(make("span", `mark ${fault.row.dataset.severity}`), box, crop);
  mark.classList.toggle("chosen", fault === chosen);
  mark.dataset.number = fault.row.dataset.number;
  return mark;
}

/** The boxes of the other faults in a picture, each fault's with a button that leads to it. @type {(figure: string, crop: Box) => HTMLElement[]} */
function marksOfOthers(figure, crop) {
  return shownFaults().flatMap((fault) => {
    const sighting = fault.sightings.find((one) => one.figure === figure);
    const boxes = sighting?.boxes.filter((box) => meets(box, crop)) ?? [];
    if (fault === chosen || !boxes.length) return [];
    const { number = "", severity, rule } = fault.row.dataset;
    const label = make("button", `label ${severity}`, number);
    label.title = label.ariaLabel = `${number} ${rule}`;
    label.addEventListener("click", () => go(fault, sighting));
    return [label, ...boxes.map((box) => markOf(fault, box, crop))];
  });
}

/**
 * Puts each label by the box that follows it, inside the picture and clear of the others: to the left, which is mostly
 * margin, or else above. One that finds no room is left out.
 */
function spreadLabels() {
  const labels = all(".label", views);
  if (!labels[0]?.parentElement) return;
  const { clientWidth, clientHeight } = labels[0].parentElement;
  /** @type {Box[]} */
  const taken = [];
  for (const label of labels) label.hidden = false;
  const wishes = labels.map((label) => {
    const { offsetLeft, offsetTop } = /** @type {HTMLElement} */ (label.nextElementSibling);
    return [offsetLeft, offsetTop, label.offsetWidth];
  });
  for (const [at, [x, y, width]] of wishes.entries()) {
    const beside = [1, 2].map((step) => [x - step * (width + 2), y]).filter(([left]) => left >= 0);
    const above = [0, 1, 2, 3].map((step) => [x + step * (width + 2), y - LABEL_SIDE]);
    /** @type {Box[]} */
    const spots = [...beside, ...above].map(([left, top]) => [
      clamp(left, 0, clientWidth - width),
      clamp(top, 0, clientHeight - LABEL_SIDE),
      width,
      LABEL_SIDE,
    ]);
    const spot = spots.find((spot) => !taken.some((other) => meets(spot, other)));
    labels[at].hidden = !spot;
    if (!spot) continue;
    taken.push(spot);
    Object.assign(labels[at].style, { left: `${spot[0]}px`, top: `${spot[1]}px` });
  }
}

/** @type {(fault: Fault, sighting: Sighting) => HTMLElement[]} */
function viewsOf(fault, { figure, page, width, boxes, count, after }) {
  const crop = cropOf(extentOf(figure), boxes[0]);
  const inside = boxes.filter((box) => meets(box, crop));
  const { condition } = one(`#${figure}`).dataset;
  const caption = [
    ...(after ? [make("b", "", "Before"), `, at ${width} px`] : [`At ${width} px`]),
    ...(condition ? [", ", make("samp", "", condition)] : []),
    count > 1 ? `: ${inside.length} of ${count} boxes` : "",
    count ? "" : ". The finding has no element to box.",
  ];
  const marks = [
    ...(isOn("others") ? marksOfOthers(figure, crop) : []),
    ...inside.map((box) => markOf(fault, box, crop)),
  ];
  const shown = [view(figure, crop, caption, marks)];
  if (after) {
    const [fixed, box] = after;
    const same = cropOf(extentOf(fixed), box);
    shown.push(view(fixed, same, [make("b", "", "After"), " the fix"], [place(make("span", "mark fixed"), box, same)]));
  }
  return [...comparisonsOf(fault, page, width), ...shown];
}

/** For a change from a baseline. @type {(fault: Fault, page: number, width?: number) => HTMLElement[]} */
function comparisonsOf({ isChange }, page, width) {
  const found = isChange ? all(`#page-${page} .comparison[data-width="${width}"]`) : [];
  return found.map((comparison) => /** @type {HTMLElement} */ (comparison.cloneNode(true)));
}

/** A fault's sightings on the page that is being looked at. @type {(fault: Fault) => Sighting[]} */
const siblings = (fault) => fault.sightings.filter(({ page }) => page === sighted?.page);

/** @param {Fault} fault */
function drawControls(fault) {
  const pages = new Set(fault.sightings.map(({ page }) => page));
  pageList.replaceChildren(
    ...[...pages].map(
      (page) => new Option(one(`#page-${page}`).dataset.name, `${page}`, false, page === sighted?.page),
    ),
  );
  one(".pages", controls).hidden = all(".page").length < 2;
  const buttons = siblings(fault).map((sighting, at, others) => {
    const { top, condition } = one(`#${sighting.figure}`).dataset;
    const detail = others[at - 1]?.width === sighting.width ? `, ${condition || `from ${top} down`}` : "";
    const button = make("button", "", `${sighting.width} px${detail}`);
    button.ariaPressed = `${sighting === sighted}`;
    button.addEventListener("click", () => {
      show(fault, sighting);
      one("[aria-pressed=true]", controls).focus();
    });
    return button;
  });
  one(".widths", controls).replaceChildren(...buttons);
}

function drawViews() {
  if (!chosen || !sighted) return;
  views.replaceChildren(...viewsOf(chosen, sighted));
  spreadLabels();
  for (const scroller of all(".scroller", views)) {
    scroller.scrollTop = (one(".chosen, .fixed", scroller)?.offsetTop ?? 0) - scroller.clientHeight / 3;
  }
}

/**
 * The sighting nearest to a width, on this page if it can be. They are all where the fault holds.
 * @type {(fault: Fault, page: number, width: number) => Sighting | undefined}
 */
function nearest({ sightings, first }, page, width) {
  if (first === null) return undefined;
  const best = sightings[first];
  const wanted = sightings.filter((one) => one.page === (page || best.page));
  /** @type {(sighting: Sighting) => number} */
  const distance = (sighting) => Math.abs(sighting.width - (width || best.width)) - (sighting === best ? 0.1 : 0);
  return wanted.sort((one, two) => distance(one) - distance(two))[0];
}

/** Opens a fault, at the picture that the filters ask for unless one is given. @type {(fault: Fault, sighting?: Sighting) => void} */
function show(fault, sighting = nearest(fault, Number(choice("page")), Number(choice("viewport")))) {
  if (chosen && chosen !== fault) chosen.row.open = false;
  [chosen, sighted] = [fault, sighting];
  fault.row.open = true;
  for (const dot of all(".dot.current")) dot.classList.remove("current");
  one(`.dot[data-width="${sighting?.width}"]`, fault.row)?.classList.add("current");
  const viewer = one(".viewer", fault.row);
  if (sighting) {
    if (!viewer.contains(views)) viewer.replaceChildren(controls, views);
    drawControls(fault);
    drawViews();
  } else {
    const command = make("code", "", `pageglass evidence ${fault.row.dataset.id}`);
    const where = choice("page") ? " on this page" : "";
    viewer.replaceChildren(
      ...comparisonsOf(fault, Number(choice("page")) || fault.pages[0], fault.widths[0]?.[0]),
      make("p", "unpictured", `No screenshot of the run shows this${where}. `, command, " tells more."),
    );
  }
}

/** The reader's own choice, which the focus and the address follow. @type {(fault: Fault, sighting?: Sighting) => void} */
function go(fault, sighting) {
  show(fault, sighting);
  const summary = one("summary", fault.row);
  summary.focus({ preventScroll: true });
  summary.scrollIntoView({ block: "nearest" });
  history.replaceState(null, "", `#${fault.row.dataset.id}`);
}

function applyFilters() {
  const [severity, rule] = ["severity", "rule"].map(choice);
  const [page, width] = ["page", "viewport"].map(choice).map(Number);
  for (const { row, pages, widths } of faults) {
    row.hidden = !(
      (!severity || row.dataset.severity === severity) &&
      (!rule || row.dataset.rule === rule) &&
      (!page || pages.includes(page)) &&
      (!width || !widths.length || widths.some(([low, high]) => low <= width && width <= high))
    );
  }
  const shown = shownFaults();
  if (faults.length)
    one("#shown").textContent = shown.length < faults.length ? `${shown.length} of ${faults.length}` : "";
  if (shown.length) show(chosen && !chosen.row.hidden ? chosen : shown[0]);
}

function applyTheme() {
  document.documentElement.dataset.theme = choice("theme");
}

function followAddress() {
  const name = location.hash.slice(1);
  const fault = shownFaults().find(({ row }) => row.dataset.id === name);
  if (fault) go(fault);
}

/** @type {(fault: Fault, event: MouseEvent) => void} */
function onRowClick(fault, event) {
  event.preventDefault();
  const strip = /** @type {Element} */ (event.target).closest(".where")?.firstElementChild?.getBoundingClientRect();
  const isBeneath = getComputedStyle(one(".detail", fault.row)).position === "static";
  if (strip) {
    const { low, high } = one(".faults").dataset;
    const width = Number(low) + clamp((event.clientX - strip.x) / strip.width, 0, 1) * (high - low);
    const page = Number(choice("page")) || (fault === chosen && sighted?.page) || 0;
    go(fault, nearest(fault, page, width));
  } else if (fault.row.open && isBeneath) fault.row.open = false;
  else go(fault, fault === chosen ? sighted : undefined);
}

/** @type {(fault: Fault, event: KeyboardEvent) => void} */
function onRowKey(fault, event) {
  if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const shown = shownFaults();
  const at = shown.indexOf(fault);
  const target = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: shown.length - 1 }[event.key];
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (target === undefined && step === undefined) return;
  event.preventDefault();
  if (target !== undefined) go(shown[clamp(target, 0, shown.length - 1)]);
  else if (fault !== chosen || !sighted) go(fault);
  else go(fault, siblings(fault)[siblings(fault).indexOf(sighted) + (step ?? 0)] ?? sighted);
}

for (const fault of faults) {
  const summary = /** @type {HTMLElement} */ (fault.row.firstElementChild);
  summary.addEventListener("click", (event) => onRowClick(fault, event));
  summary.addEventListener("keydown", (event) => onRowKey(fault, event));
  // The browser's search opens a row by itself.
  fault.row.addEventListener("toggle", () => fault.row.open && fault !== chosen && show(fault));
}
for (const filter of all(".filters select:not(#theme)")) filter.addEventListener("change", applyFilters);
one("#theme").addEventListener("change", applyTheme);
for (const box of all("input", controls)) box.addEventListener("change", drawViews);
pageList.addEventListener(
  "change",
  () => chosen && show(chosen, nearest(chosen, Number(pageList.value), sighted?.width ?? 0)),
);
addEventListener("input", (event) => {
  const slider = /** @type {HTMLInputElement} */ (event.target);
  /** @type {HTMLElement | null} */ (slider.closest(".comparison"))?.style.setProperty("--split", `${slider.value}%`);
});
addEventListener("resize", spreadLabels);
addEventListener("hashchange", followAddress);

function start() {
  applyTheme();
  applyFilters();
  followAddress();
}
start();
// A browser gives the selects their old values only after the load.
addEventListener("pageshow", () => ["severity", "rule", "page", "viewport", "theme"].some(choice) && start());
