// The mistakes that are planted. The first declaration of each is the guilty one.

/** @import { Candidate } from "./in-page.js" */

/**
 * @typedef {object} Kind
 * @property {string} name
 * @property {Candidate["role"][]} roles
 * @property {string} symptom What `symptomLevel` looks for.
 * @property {string[]} rules Any of these counts as finding it.
 * @property {(target: Candidate, viewport: number, between: (low: number, high: number) => number) => string[]} declare
 */

const OVERFLOW = { symptom: "scrolls", rules: ["layout_overflow"] };
const COLLISION = ["layout_overlap", "layout_obscured"];

/** @type {Kind[]} */
export const KINDS = [
  {
    name: "min-width",
    roles: ["block", "panel"],
    ...OVERFLOW,
    declare: (_, viewport, between) => [`min-width: ${viewport + between(30, 120)}px`],
  },
  {
    name: "fixed width",
    roles: ["paragraph", "heading"],
    ...OVERFLOW,
    declare: (_, viewport, between) => [`width: ${viewport + between(20, 90)}px`],
  },
  { name: "nowrap", roles: ["paragraph", "heading"], ...OVERFLOW, declare: () => ["white-space: nowrap"] },
  {
    name: "rigid grid",
    roles: ["block", "panel"],
    ...OVERFLOW,
    declare: (_, viewport, between) => [
      `grid-template-columns: repeat(2, ${Math.round(viewport / 2) + between(20, 60)}px)`,
      "display: grid",
    ],
  },
  {
    name: "negative margin",
    roles: ["block", "panel"],
    ...OVERFLOW,
    declare: (_, __, between) => [`margin-right: -${between(60, 140)}px`],
  },
  {
    name: "clipping height",
    roles: ["paragraph"],
    symptom: "cut",
    rules: ["layout_clipped"],
    declare: ({ height, lineHeight }, _, between) => [
      `${between(0, 1) ? "height" : "max-height"}: ${Math.round(Math.max(lineHeight, height - lineHeight))}px`,
      "overflow: hidden",
    ],
  },
  {
    name: "fixed text height",
    roles: ["heading", "paragraph"],
    symptom: "hits next",
    rules: COLLISION,
    declare: ({ lineHeight }) => [`height: ${Math.round(lineHeight)}px`],
  },
  {
    name: "pulled up",
    roles: ["paragraph", "heading"],
    symptom: "hits previous",
    rules: COLLISION,
    declare: (_, __, between) => [`margin-top: -${between(24, 48)}px`],
  },
  {
    name: "fixed panel height",
    roles: ["panel"],
    symptom: "spills",
    rules: ["layout_protrusion", "layout_clipped", ...COLLISION],
    declare: ({ height }, _, between) => [`height: ${Math.round((height * between(55, 75)) / 100)}px`],
  },
  {
    name: "tiny text",
    roles: ["paragraph"],
    symptom: "tiny",
    rules: ["text_tiny"],
    declare: (_, __, between) => [`font-size: ${between(9, 11)}px`],
  },
  {
    name: "pale text",
    roles: ["paragraph", "heading"],
    symptom: "pale",
    rules: ["contrast_low"],
    declare: ({ isDark }, _, between) =>
      isDark ? [`color: rgb(${between(180, 189)}, ${between(185, 205)}, ${between(190, 215)})`] : [],
  },
];
