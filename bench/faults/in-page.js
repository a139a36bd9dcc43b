// Run in the site by Playwright. They share no code with pageglass, so that its results have something to be wrong about.

/**
 * @typedef {object} Candidate
 * @property {string} selector One that a developer might write: a class, or a tag under one.
 * @property {"heading" | "paragraph" | "panel" | "block"} role
 * @property {number} width
 * @property {number} height
 * @property {number} lineHeight
 * @property {boolean} isDark Its text is.
 */

/** @returns {Candidate[]} */
export function listCandidates() {
  const helper =
    /^(col|row|[mp][trblxyse]?-|text-|d-|bg-|[wh]-|g[xy]?-|fw-|fs-|justify|align|flex-|order-|border|shadow|rounded|position-|font-)/;
  /** @type {(element: Element) => string} */
  const step = (element) => {
    const name = [...element.classList].find((one) => !helper.test(one));
    return element.id ? `#${CSS.escape(element.id)}` : name ? `.${CSS.escape(name)}` : element.localName;
  };
  /** @type {Map<string, Candidate>} */
  const found = new Map();
  for (const element of document.body.querySelectorAll("h1,h2,h3,h4,h5,h6,p,div,section,form,ul,header,footer")) {
    const [style, { width, height }] = [getComputedStyle(element), element.getBoundingClientRect()];
    const words = element.textContent?.trim() ?? "";
    if (
      !element.checkVisibility({ opacityProperty: true, visibilityProperty: true }) ||
      words.length < 12 ||
      height < 10
    )
      continue;
    const scope = element.parentElement?.closest("[id],.card,header,footer,section[class]");
    const selector = step(element).startsWith("#") || !scope ? step(element) : `${step(scope)} ${step(element)}`;
    const matches = document.querySelectorAll(selector);
    if (matches[0] !== element || matches.length > 6 || /(^| )div$/.test(selector)) continue;
    const isPainted = style.backgroundColor !== "rgba(0, 0, 0, 0)" || style.backgroundImage !== "none";
    const isText = [...element.childNodes].some((node) => node instanceof Text && node.data.trim().length > 8);
    const role = /^h\d$/.test(element.localName) ? "heading" : isText ? "paragraph" : isPainted ? "panel" : "block";
    const lineHeight = Number.parseFloat(style.lineHeight) || Number.parseFloat(style.fontSize) * 1.15;
    found.set(selector, {
      selector,
      role,
      width,
      height,
      lineHeight,
      isDark: Number(/\d+/.exec(style.color)?.[0]) < 128,
    });
  }
  return [...found.values()];
}

/**
 * Puts `css` in place of what was added before, at the end of the site's sheet.
 * @param {{ sheet: string, css: string }} change
 */
export function replaceAddedRule({ sheet, css }) {
  const target = [...document.styleSheets].find(({ href }) => href?.includes(sheet));
  if (!target) throw new Error(`the page does not load ${sheet}`);
  const marker = [...target.cssRules].findIndex((rule) => rule.cssText.startsWith("@supports (top: 1px)"));
  if (marker >= 0) target.deleteRule(marker);
  target.insertRule(`@supports (top: 1px) { ${css} }`, target.cssRules.length);
}

/**
 * How plainly the symptom shows now: 0 not at all, 1 by a hair, 2 so that anyone would see it.
 * @param {{ symptom: string, selector: string }} question
 */
export async function symptomLevel({ symptom, selector }) {
  await new Promise(requestAnimationFrame);
  for (const animation of document.getAnimations()) if (animation instanceof CSSTransition) animation.finish();
  /** @type {(px: number, hair: number, plain: number) => number} */
  const level = (px, hair, plain) => Number(px >= hair) + Number(px >= plain);
  /**
   * The middle three fifths of each line, which is about its letters.
   * @type {(root: Element) => DOMRect[]}
   */
  const letters = (root) => {
    const [walker, range, lines] = [
      document.createTreeWalker(root, NodeFilter.SHOW_TEXT),
      new Range(),
      /** @type {DOMRect[]} */ ([]),
    ];
    while (walker.nextNode()) {
      const { nodeValue, parentElement } = walker.currentNode;
      if (
        !/\w/.test(nodeValue ?? "") ||
        !parentElement?.checkVisibility({ opacityProperty: true, visibilityProperty: true })
      )
        continue;
      range.selectNode(walker.currentNode);
      for (const { x, y, width, height } of range.getClientRects())
        lines.push(new DOMRect(x, y + height * 0.2, width, height * 0.6));
    }
    return lines.filter(({ width }) => width > 2);
  };
  /** @type {(element: Element) => number} */
  const pastBottom = (element) =>
    Math.max(0, ...letters(element).map(({ bottom }) => bottom - element.getBoundingClientRect().bottom));
  /** @type {(one: Element, other: Element | null) => number} */
  const collision = (one, other) => {
    const pairs = letters(one).flatMap((a) => (other ? letters(other) : []).map((b) => [a, b]));
    const depths = pairs.map(([a, b]) => {
      const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
      return across > 2 ? (Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top)) / Math.min(a.height, b.height) : 0;
    });
    return level(Math.max(0, ...depths), 0.2, 0.5);
  };
  const { scrollWidth, clientWidth } = document.documentElement;
  /** @type {Record<string, (element: Element) => number>} */
  const measures = {
    scrolls: () => level(scrollWidth - clientWidth, 1, 20),
    cut: (element) => level(pastBottom(element), 1, 10),
    spills: (element) => (getComputedStyle(element).overflowY === "visible" ? level(pastBottom(element), 2, 12) : 0),
    "hits next": (element) => collision(element, element.nextElementSibling),
    "hits previous": (element) => collision(element, element.previousElementSibling),
    tiny: (element) => 2 * Number(Number.parseFloat(getComputedStyle(element).fontSize) < 12),
    pale: (element) => 2 * Number(getComputedStyle(element).color.startsWith("rgb(18")),
  };
  const shown = [...document.querySelectorAll(selector)].filter((element) => element.checkVisibility());
  return Math.max(0, ...shown.map(measures[symptom]));
}
