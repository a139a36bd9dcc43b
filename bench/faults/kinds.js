// The mistakes that are tried. Most tries do no harm, or change the desktop layout too, and are dropped.

/** @import { Look } from "./in-page/rules.js" */
/** @import { Symptom } from "./in-page/symptoms.js" */
/** @import { Declaration, Edit, Rule } from "./sources.js" */

/** @typedef {(low: number, high: number) => number} Between */
/** @typedef {"deleted" | "written" | "appended"} Family */

/**
 * @typedef {object} Subject
 * @property {Rule} rule
 * @property {Look} look What it selects at `viewport`.
 * @property {Look | undefined} desktop The same at 1440 px, if the rule applies there.
 * @property {number} viewport
 * @property {Between} between
 */

/**
 * @typedef {object} Kind
 * @property {Family} family
 * @property {string} name
 * @property {Symptom[]} symptoms What it may cause, worst first.
 * @property {(subject: Subject) => Edit[]} propose
 */

/** @typedef {(subject: Subject) => Declaration[] | false | undefined} Declare */

/** @type {Family[]} */
export const FAMILIES = ["deleted", "written", "appended"];
/** @type {Symptom[]} */
export const BROKEN_LAYOUT = ["scrolls", "cut", "overlap", "spills"];

/** Nobody edits a utility class, or sizes the root. */
const isLeftAlone = (/** @type {Rule} */ { selector, declarations }) =>
  selector.includes(":root") || declarations.every(([, value]) => value.endsWith("!important"));

/** @type {(name: string, pattern: RegExp, onlyUnderMedia?: boolean) => Kind} */
const deleted = (name, pattern, onlyUnderMedia = false) => ({
  family: "deleted",
  name,
  symptoms: BROKEN_LAYOUT,
  propose({ rule }) {
    const { number, selector, media, declarations } = rule;
    if (isLeftAlone(rule) || (onlyUnderMedia && !media.includes("width"))) return [];
    return declarations
      .filter(([property, value]) => pattern.test(`${property}: ${value}`))
      .map((remove) => ({ rule: number, selector, media, remove }));
  },
});

/** @type {(name: string, declare: Declare, symptoms?: Symptom[]) => Kind} */
const written = (name, declare, symptoms = BROKEN_LAYOUT) => ({
  family: "written",
  name,
  symptoms,
  propose(subject) {
    const { number, selector, media } = subject.rule;
    const set = !isLeftAlone(subject.rule) && declare(subject);
    return set ? [{ rule: number, selector, media, set }] : [];
  },
});

/** @type {(name: string, declare: Declare, symptoms?: Symptom[]) => Kind} */
const appended = (name, declare, symptoms = BROKEN_LAYOUT) => ({
  family: "appended",
  name,
  symptoms,
  propose(subject) {
    const { rule, look, viewport, between } = subject;
    const set = look.count <= 6 && !/[,*]/.test(rule.selector) && !isLeftAlone(rule) && declare(subject);
    if (!set) return [];
    const upTo = `(max-width: ${Math.ceil(viewport / 10 + between(1, 14)) * 10 - 1}px)`;
    const from = `(min-width: ${Math.floor(viewport / 10 - between(0, 10)) * 10}px)`;
    // Contrast is checked at the viewports only, so its faults hold at every width.
    const media = symptoms.includes("pale") ? "" : viewport < 500 ? upTo : `${from} and ${upTo}`;
    return [{ rule: null, selector: rule.selector, media, set }];
  },
});

/** @type {(length: number) => string} */
const px = (length) => `${Math.round(length)}px`;
/** @type {(look: Look) => boolean} */
const isBlock = ({ display, letters }) => /^(block|flex|grid)$/.test(display) && letters >= 12;
/** @type {(look: Look) => boolean} */
const isText = (look) => look.hasOwnText && isBlock(look);
/** @type {(look: Look) => boolean} */
const wraps = (look) => isText(look) && look.height >= 2 * look.lineHeight;
/** @type {(rule: Rule, property: string) => string | undefined} */
const declared = (rule, property) => rule.declarations.findLast(([one]) => one === property)?.[1];

/**
 * A dark colour, as `#rrggbb` or `rgb()`, mixed with white.
 * @type {(color: string, between: Between) => string | undefined}
 */
function paled(color, between) {
  const channels =
    /^#(\w\w)(\w\w)(\w\w)$/
      .exec(color)
      ?.slice(1)
      .map((hex) => Number.parseInt(hex, 16)) ?? /^rgb\((\d+), (\d+), (\d+)\)$/.exec(color)?.slice(1).map(Number);
  if (!channels || channels[1] > 128) return undefined;
  const white = (between(160, 185) - channels[1]) / (255 - channels[1]);
  const mixed = channels.map((channel) => Math.round(channel + (255 - channel) * white));
  return `#${mixed.map((channel) => channel.toString(16).padStart(2, "0")).join("")}`;
}

/** @type {Declare} */
function paleText({ look, between }) {
  const color = look.hasOwnText && paled(look.color, between);
  return !!color && [["color", color]];
}

/**
 * A mistake that copies a size from the desktop, where it therefore changes nothing.
 * @type {(declare: (subject: Subject & { desktop: Look }) => ReturnType<Declare>) => Declare}
 */
const fromDesktop = (declare) => (subject) =>
  subject.desktop && subject.look.count <= 12 && declare({ ...subject, desktop: subject.desktop });

/** @type {Kind[]} */
export const KINDS = [
  deleted("flex-wrap", /^flex-wrap: wrap/),
  deleted("min-width: 0", /^min-(width|inline-size): 0/),
  deleted("max-width", /^max-(width|inline-size): .*(%|vw)/),
  deleted("full width", /^width: 100%/),
  deleted("scroller", /^overflow(-x)?: (auto|scroll)/),
  deleted("clip", /^overflow(-x)?: (hidden|clip)/),
  deleted("word breaking", /^(overflow-wrap|word-wrap|word-break|hyphens|white-space):/),
  deleted("box-sizing", /^box-sizing: border-box/),
  deleted("flex sizing", /^flex(-shrink|-basis)?:/),
  deleted("auto size", /^(height|width): auto/),
  deleted("position", /^position: relative/),
  deleted("narrow tracks", /^grid-(template-columns|column):/, true),
  deleted("narrow stacking", /^(flex-direction:|float:|position:|display: (?!none))/, true),
  deleted("narrow size", /^((min-|max-)?(width|height)|font-size):/, true),
  deleted("narrow spacing", /^(margin|padding|gap|left|right|inset)[\w-]*:/, true),

  written(
    "fixed width",
    fromDesktop(({ look, desktop }) => isBlock(look) && desktop.width > look.width && [["width", px(desktop.width)]]),
  ),
  written(
    "min-width",
    fromDesktop(({ look, desktop, viewport, between }) => {
      const width = Math.ceil(viewport / 20 + between(2, 6)) * 20;
      return isBlock(look) && width <= desktop.width && [["min-width", px(width)]];
    }),
  ),
  written("rigid tracks", ({ rule, look, desktop, viewport, between }) => {
    if (!declared(rule, "grid-template-columns")) return false;
    const count = (desktop ?? look).tracks.length;
    const least = Math.ceil((viewport + between(30, 120)) / count / 10) * 10;
    const tracks =
      desktop && between(0, 1) ? desktop.tracks.map(px).join(" ") : `repeat(${count}, minmax(${px(least)}, 1fr))`;
    return [["grid-template-columns", tracks]];
  }),
  written("nowrap", ({ look }) => wraps(look) && [["white-space", "nowrap"]]),
  written("unwrapped row", ({ rule }) => declared(rule, "flex-wrap") === "wrap" && [["flex-wrap", "nowrap"]]),
  written(
    "no shrinking",
    fromDesktop(({ look, desktop }) => isBlock(look) && desktop.width > look.width && [["flex-shrink", "0"]]),
  ),
  written(
    "fixed height",
    fromDesktop(
      ({ look, desktop }) => isBlock(look) && look.height > desktop.height + 16 && [["height", px(desktop.height)]],
    ),
  ),
  written(
    "clipping height",
    fromDesktop(
      ({ look, desktop }) =>
        wraps(look) &&
        look.height > desktop.height && [
          ["max-height", px(Math.ceil(desktop.height))],
          ["overflow", "hidden"],
        ],
    ),
  ),
  written(
    "huge text",
    ({ look, desktop, between }) => !desktop && look.hasOwnText && [["font-size", px(between(16, 24) * 4)]],
  ),
  written(
    "negative margin",
    ({ look, desktop, between }) => !desktop && isBlock(look) && [["margin-right", px(-8 * between(6, 12))]],
  ),
  written("pale text", (subject) => !!declared(subject.rule, "color") && paleText(subject), ["pale"]),
  {
    family: "written",
    name: "pale token",
    symptoms: ["pale"],
    propose: ({ rule: { number, selector, media, declarations }, between }) =>
      declarations.flatMap(([property, value]) => {
        const color = property.startsWith("--") && paled(value, between);
        return color ? [{ rule: number, selector, media, set: [[property, color]] }] : [];
      }),
  },

  appended(
    "min-width",
    ({ look, viewport, between }) => isBlock(look) && [["min-width", px(viewport + between(30, 120))]],
  ),
  appended("fixed width", ({ look, viewport, between }) => isText(look) && [["width", px(viewport + between(20, 90))]]),
  appended("nowrap", ({ look }) => wraps(look) && [["white-space", "nowrap"]]),
  appended(
    "rigid tracks",
    ({ look, viewport, between }) =>
      look.tracks.length > 1 && [
        [
          "grid-template-columns",
          `repeat(${look.tracks.length}, ${px(viewport / look.tracks.length + between(20, 60))})`,
        ],
      ],
  ),
  appended("negative margin", ({ look, between }) => isBlock(look) && [["margin-right", px(-between(60, 140))]]),
  appended(
    "clipping height",
    ({ look, between }) =>
      wraps(look) && [
        [between(0, 1) ? "height" : "max-height", px(look.height - look.lineHeight)],
        ["overflow", "hidden"],
      ],
  ),
  appended("fixed text height", ({ look }) => wraps(look) && [["height", px(look.lineHeight)]]),
  appended("pulled up", ({ look, between }) => isText(look) && [["margin-top", px(-between(24, 48))]]),
  appended(
    "fixed panel height",
    ({ look, between }) => isBlock(look) && look.isPainted && [["height", px((look.height * between(55, 75)) / 100)]],
  ),
  appended(
    "huge text",
    ({ look, between }) => isText(look) && look.fontSize >= 22 && [["font-size", px(between(16, 24) * 4)]],
  ),
  appended("tiny text", ({ look, between }) => wraps(look) && [["font-size", px(between(9, 10))]], ["tiny"]),
  appended("pale text", paleText, ["pale"]),
];
