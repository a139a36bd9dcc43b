// Runs in the site, to try changes to its rules without loading it again.

/**
 * The widest visible element that a rule selects.
 * @typedef {object} Look
 * @property {number} count How many visible elements the rule selects.
 * @property {string} display
 * @property {number} width
 * @property {number} height
 * @property {number} fontSize
 * @property {number} lineHeight
 * @property {number[]} tracks Its grid columns.
 * @property {string} color
 * @property {number} letters How many are in it.
 * @property {boolean} hasOwnText
 * @property {boolean} isPainted
 */

/** Finds the rules by the numbers that `numbered` wrote into them, and takes those out again. */
export function openRules() {
  /** @type {Map<number, { rule: CSSStyleRule, media: string[] }>} */
  const rules = new Map();
  /** @type {(list: CSSRuleList, media: string[]) => void} */
  const collect = (list, media) => {
    for (const rule of list) {
      if (rule instanceof CSSImportRule) collectSheet(rule.styleSheet);
      else if (rule instanceof CSSMediaRule) collect(rule.cssRules, [...media, rule.conditionText]);
      else if (rule instanceof CSSStyleRule) {
        const number = rule.style.removeProperty("--rule-number");
        if (number) rules.set(Number(number), { rule, media });
      } else if (rule instanceof CSSGroupingRule) collect(rule.cssRules, media);
    }
  };
  /** @type {(sheet: CSSStyleSheet | null) => void} */
  const collectSheet = (sheet) => {
    if (sheet?.href?.startsWith(origin)) collect(sheet.cssRules, []);
  };
  for (const sheet of document.styleSheets) collectSheet(sheet);
  const appended = new CSSStyleSheet();
  document.adoptedStyleSheets.push(appended);
  let undo = () => {};

  return {
    /** @returns {Record<number, Look>} The rules that apply at this width. */
    looks() {
      /** @type {Record<number, Look>} */
      const looks = {};
      for (const [number, { rule, media }] of rules) {
        if (!media.every((query) => matchMedia(query).matches)) continue;
        const shown = [...document.querySelectorAll(rule.selectorText)]
          .filter((element) => element.checkVisibility({ opacityProperty: true, visibilityProperty: true }))
          .map((element) => ({ element, box: element.getBoundingClientRect() }))
          .filter(({ box }) => box.right > 0 && box.height > 1);
        if (shown.length === 0) continue;
        const { element, box } = shown.reduce((widest, one) => (one.box.width > widest.box.width ? one : widest));
        const style = getComputedStyle(element);
        const fontSize = Number.parseFloat(style.fontSize);
        looks[number] = {
          count: shown.length,
          display: style.display,
          width: box.width,
          height: box.height,
          fontSize,
          lineHeight: Number.parseFloat(style.lineHeight) || fontSize * 1.15,
          tracks: style.gridTemplateColumns.split(" ").map(Number.parseFloat).filter(Boolean),
          color: style.color,
          letters: element.textContent?.replace(/\s+/g, " ").trim().length ?? 0,
          hasOwnText: [...element.childNodes].some((node) => node instanceof Text && node.data.trim().length > 3),
          isPainted: style.backgroundColor !== "rgba(0, 0, 0, 0)" || style.borderBottomWidth !== "0px",
        };
      }
      return looks;
    },

    /**
     * Takes back the last change, and makes this one: new declarations for a rule, or a new rule.
     * @param {{ rule: number | null, css: string, original: string } | null} change
     */
    set(change) {
      undo();
      undo = () => {};
      if (!change) return;
      const style = change.rule === null ? undefined : rules.get(change.rule)?.rule.style;
      if (style) {
        style.cssText = change.css;
        undo = () => {
          style.cssText = change.original;
        };
      } else {
        appended.replaceSync(change.css);
        undo = () => appended.replaceSync("");
      }
    },
  };
}
