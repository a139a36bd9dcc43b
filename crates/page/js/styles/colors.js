// All the text and the icons of the document, by the declarations that paint it and what is behind it.

import { centreOf, encloses } from "../core/area.js";
import { alphaOf, toRgba } from "../core/color.js";
import { handleOf, stableId, tagAndClasses } from "../core/describe.js";
import { clippedFill } from "../core/lines.js";
import { lookUp, perPass } from "../core/memo.js";
import { pseudosOf } from "../core/pseudo.js";
import { beginSweepPass, scene } from "../core/scene.js";
import { appendTo } from "../core/space.js";
import { flatClosest, flatContains, flatParent } from "../core/tree.js";
import { iconPassage, isPassageSeen, sortText, speakerOf } from "../probes/text-colors.js";
import {
  beginPaints,
  declarationOf,
  endPaints,
  hoverTermOf,
  missingDeclaration,
  missingInIcon,
  termOf,
  termWith,
  variablesOn,
  winnerOf,
  writtenValue,
} from "./paints.js";

/** @import { Box } from "../core/box.js" */
/** @import { Part } from "../probes/icon-parts.js" */
/** @import { Icon } from "../probes/icons.js" */
/** @import { Passage } from "../probes/text-colors.js" */
/** @import { Match } from "./matching.js" */

/** @typedef {{ box: Box, pseudo: string, isElement: boolean }} Picture */

/** @type {() => Map<string, number>} */
const kinds = perPass(() => new Map());

/**
 * Equal for boxes that the same rules colour, as far as can be told without asking. Only one of them is traced.
 * @type {(box: Box) => number}
 */
const kindOf = perPass(({ element, computed, style, parent }) => {
  const own = [element.localName, element.getAttribute("class"), element.getAttribute("style")];
  const key = [
    parent && kindOf(parent),
    ...own,
    stableId(element),
    computed.color,
    style.background,
    style.opacity,
  ].join("|");
  return lookUp(kinds(), key, () => kinds().size);
});

/** @type {() => Box[]} */
const pictureBoxes = perPass(() =>
  scene()
    .blocks.filter((box) => box.shown && box.style.hasImage)
    .concat(scene().boxes.filter((box) => box.shown && /^(img|video|canvas)$/.test(box.element.localName))),
);

/** @type {(box: Box) => boolean} */
const isSolid = (box) => alphaOf(box.style.background) === 1 && box.opacity === 1;

/** @type {(box: Box, icon?: Icon) => Picture | null} The nearest image or gradient that may be behind it. */
function pictureBehind(box, icon) {
  const isOfIcon = (/** @type {Box} */ other) => icon?.parts.some((part) => part.box === other);
  const [x, y] = centreOf(box.rect);
  const beneath = pictureBoxes().filter(
    (other) =>
      !isOfIcon(other) &&
      !other.holds(box) &&
      !box.holds(other) &&
      encloses(other.rect, { left: x, right: x, top: y, bottom: y }),
  );
  for (const above of box.lineage()) {
    const stranger = beneath.findLast((other) => above.holds(other));
    const pseudo = pseudosOf(above).find(({ computed }) => computed.backgroundImage.includes("url("));
    if (stranger) return { box: stranger, pseudo: "", isElement: !stranger.style.hasImage };
    if (pseudo && !isOfIcon(above) && pseudo.position !== "static")
      return { box: above, pseudo: pseudo.name, isElement: false };
    if (above.style.hasImage && !isOfIcon(above)) return { box: above, pseudo: "", isElement: false };
    if (isSolid(above)) break;
  }
  return null;
}

/** @type {() => string} */
const schemesOfPage = perPass(() => document.querySelector("meta[name=color-scheme]")?.getAttribute("content") ?? "");

/** @type {(element: Element) => boolean} Whether `light-dark()` takes its second colour there. */
function isDarkAt(element) {
  const declared = getComputedStyle(element).colorScheme;
  const schemes = declared === "normal" ? schemesOfPage() : declared;
  return schemes.includes("dark") && (!schemes.includes("light") || matchMedia("(prefers-color-scheme: dark)").matches);
}

/** @type {(match: Match | undefined, name: string, color: string) => { color: number[], term?: number | null }} */
const paintOf = (match, name, color) => ({
  color: toRgba(color),
  ...(match && { term: termOf(match, name), hover: hoverTermOf(match, name), is_dark: isDarkAt(match.element) }),
});

/**
 * Where an inherited property gets its value: a declaration, or the element that the browser's own sheet gives it to.
 * @type {(element: Element, pseudo: string, name: string) => { owner: Element, pseudo: string, name: string, match?: Match }}
 */
function sourceOf(element, pseudo, name) {
  const match = winnerOf(element, pseudo, name);
  const value = match ? writtenValue(match.style, name).toLowerCase() : "";
  if (value === "currentcolor" && name !== "color") return sourceOf(element, pseudo, "color");
  // A lone token that has no value inherits, which is how a component leaves a colour open.
  const token = match && /^var\(\s*(--[^\s,)]+)\s*\)$/.exec(writtenValue(match.style, name))?.[1];
  const isLeftOpen = token && getComputedStyle(element, pseudo).getPropertyValue(token).trim() === "";
  if (
    match &&
    !isLeftOpen &&
    !/^(inherit|unset|currentcolor)$/.test(value) &&
    !(name.startsWith("border-") && value === "initial")
  )
    return { owner: element, pseudo, name, match };
  const parent = pseudo ? element : flatParent(element);
  const own = getComputedStyle(element, pseudo).getPropertyValue(name);
  const attribute = !match && /^(fill|stroke)$/.test(name) && element.getAttribute(name)?.toLowerCase();
  if (attribute === "currentcolor") return sourceOf(element, pseudo, "color");
  if (attribute && attribute !== "inherit") return { owner: element, pseudo, name };
  // A border that no rule colours has the colour of the text.
  if (name.startsWith("border-") && (!match || value === "initial")) return sourceOf(element, pseudo, "color");
  if (parent && (match || getComputedStyle(parent).getPropertyValue(name) === own)) return sourceOf(parent, "", name);
  return { owner: element, pseudo, name };
}

/** @type {(passage: Passage) => { ink: object, owner: Element }} */
function inkOf({ box, pseudo, color, icon, part }) {
  if (icon && part) return inkOfIcon(icon, part);
  const filled = alphaOf(color) === 0 && clippedFill(box);
  if (filled)
    return { ink: paintOf(winnerOf(filled, "", "background-image"), "background-image", color), owner: filled };
  const isFilled = color !== getComputedStyle(box.element, pseudo).color;
  const asked = box.element instanceof SVGElement ? "fill" : isFilled ? "-webkit-text-fill-color" : "color";
  const source = sourceOf(box.element, pseudo, asked);
  if (source.match) return { ink: paintOf(source.match, source.name, color), owner: source.owner };
  const outermost = source.name === "fill" ? box.element : (document.body ?? source.owner);
  const owner = source.owner === document.documentElement ? outermost : source.owner;
  const term = termWith(missingDeclaration(owner, source.pseudo, source.name, color));
  return { ink: { color: toRgba(color), term }, owner };
}

/** @type {(icon: Icon, part: Part) => { ink: object, owner: Element }} */
function inkOfIcon({ control }, { box, element, pseudo, property, color }) {
  if (property === "") return { ink: { color: toRgba(color) }, owner: element };
  const source = sourceOf(element, pseudo, property);
  if (source.match) return { ink: paintOf(source.match, source.name, color), owner: source.owner };
  const isDrawn = source.name === "fill" || source.name === "stroke";
  const outermost = isDrawn ? box.element : (document.body ?? source.owner);
  const owner = source.owner === document.documentElement ? outermost : source.owner;
  const missing = isDrawn
    ? missingInIcon(owner, control.element, source.name, color)
    : missingDeclaration(owner, source.pseudo, source.name, color);
  return { ink: { color: toRgba(color), term: termWith(missing) }, owner };
}

/** @type {(icon: Icon, part: Part) => object} Rust's `IconPaint`. */
function iconPaintOf({ control, isMeasured }, { box, element, pseudo, property }) {
  const source = property && sourceOf(element, pseudo, property);
  // Its own `color` can only give way to that of what is around it.
  const around = source && source.name === "color" && (source.pseudo ? source.owner : flatParent(source.owner));
  const [holder, part] = around ? [around, ""] : [box.element, pseudo];
  const background = winnerOf(element, pseudo, "background-image");
  const isBackground = background && getComputedStyle(element, pseudo).backgroundImage !== "none";
  const lackOfFilter = () =>
    pseudo
      ? missingDeclaration(element, pseudo, "filter", "none")
      : missingInIcon(element, control.element, "filter", "none");
  const image = () => (isBackground ? declarationOf(background, "background-image") : lackOfFilter());
  return {
    current: paintOf(sourceOf(holder, part, "color").match, "color", getComputedStyle(holder, part).color),
    is_measured: isMeasured,
    image: property === "" && getComputedStyle(element, pseudo).filter === "none" ? image() : null,
  };
}

/** @type {(part: Part) => number | null} What fades it before the box that it lies on does. */
function fadeOfPart({ box, element, pseudo, property }) {
  const ownOpacity = (/** @type {Element} */ one, /** @type {string} */ name) =>
    fadeOf(one, pseudo, name, Number(getComputedStyle(one, pseudo).getPropertyValue(name) || 1));
  const isInDrawing = element !== box.element;
  return ownOpacity(element, "opacity") ?? (isInDrawing ? ownOpacity(element, `${property}-opacity`) : null);
}

/** @type {(element: Element, pseudo: string, name: string, opacity: number) => number | null} */
function fadeOf(element, pseudo, name, opacity) {
  const match = opacity < 1 && winnerOf(element, pseudo, name);
  return match ? declarationOf(match, name) : null;
}

/** @type {(picture: Picture) => number | null} What a scrim would be added to. */
function scrimSite({ box: { element, computed }, pseudo, isElement }) {
  if (isElement) return computed.filter === "none" ? missingDeclaration(element, "", "filter", "none") : null;
  const match = winnerOf(element, pseudo, "background-image");
  return match ? declarationOf(match, "background-image") : null;
}

/** @type {(passage: Passage, picture: Picture | null) => object} Rust's `Text` says what each part means. */
function recipeOf(passage, picture) {
  const { box, pseudo, color, large, haloed, icon, part } = passage;
  const { ink, owner } = inkOf(passage);
  /** @type {object[]} */
  const layers = [];
  const opacity = alphaOf(color) > 0 ? passage.ink[3] / alphaOf(color) : 1;
  if (opacity < 1) {
    const fade = part ? fadeOfPart(part) : fadeOf(box.element, pseudo, pseudo ? "opacity" : "fill-opacity", opacity);
    layers.push({ fill: { color: [0, 0, 0, 0] }, opacity, fade, place: "same" });
  }
  const generated = passage.isGenerated && getComputedStyle(box.element, pseudo);
  if (generated && alphaOf(generated.backgroundColor) > 0) {
    layers.push({
      fill: paintOf(winnerOf(box.element, pseudo, "background-color"), "background-color", generated.backgroundColor),
      opacity: Number(generated.opacity),
      fade: fadeOf(box.element, pseudo, "opacity", Number(generated.opacity)),
      place: "inside",
    });
  }
  // A part of an icon may have its colour from below the box that it lies on.
  const isOwnColor = part && !flatContains(owner, box.element);
  let [place, depth, picturePlace] = [isOwnColor ? "same" : "inside", -1, "page"];
  for (const above of box.lineage()) {
    const { element, style } = above;
    place = element === owner ? "same" : place === "inside" ? place : "outside";
    const isOfPage = element === document.body || element === document.documentElement;
    if (picture && depth < 0 && above.holds(picture.box)) {
      depth = layers.length;
      // Only a box around the text can give it a colour.
      if (above === picture.box && !picture.pseudo && !isOfPage) picturePlace = place;
    }
    const isFilled = alphaOf(style.background) > 0 && element !== clippedFill(box);
    if (!isFilled && style.opacity === 1) continue;
    const match = isFilled ? winnerOf(element, "", "background-color") : undefined;
    layers.push({
      fill: paintOf(match, "background-color", isFilled ? style.background : "transparent"),
      opacity: style.opacity,
      fade: fadeOf(element, "", "opacity", style.opacity),
      place: isOfPage ? "page" : place,
      is_large:
        (above.rect.right - above.rect.left) * (above.rect.bottom - above.rect.top) > innerWidth * innerHeight * 0.1,
    });
    if (isSolid(above)) break;
  }
  const isPhoto =
    picture && (picture.isElement || picture.pseudo !== "" || picture.box.computed.backgroundImage.includes("url("));
  return {
    ink,
    pseudo,
    layers,
    is_canvas_dark: isDarkAt(document.documentElement),
    picture: picture && {
      declaration: scrimSite(picture),
      depth: depth < 0 ? layers.length : depth,
      place: picturePlace,
      is_photo: isPhoto,
    },
    large,
    haloed,
    is_code: flatClosest(box.element, "pre") !== null && box.style.inline && !icon,
    icon: icon && part && iconPaintOf(icon, part),
  };
}

/** @returns {[string, number][]} The colours that the whole page can name, with their terms. */
function pageTokens() {
  const roots = [document.documentElement, document.body].filter(Boolean);
  const style = getComputedStyle(roots[roots.length - 1]);
  const isColor = (/** @type {string} */ value) =>
    value !== "" && [value, `rgb(${value})`, `hsl(${value})`].some((one) => CSS.supports("color", one));
  const terms = roots.flatMap((root) =>
    variablesOn(root).flatMap((name) => {
      const match = isColor(style.getPropertyValue(name).trim()) && winnerOf(root, "", name);
      const term = match ? termOf(match, name) : null;
      return term === null ? [] : [/** @type {[string, number]} */ ([name, term])];
    }),
  );
  return [...new Map(terms)];
}

/**
 * @param {number[]} failing They are traced first, so that a rule's suspect is placed on one of them.
 * @param {boolean} isFirst
 */
export function traceColors(failing, isFirst) {
  beginSweepPass();
  const { flat, uneven } = sortText();
  // Each part of an icon may have its colour from another declaration, and a fix must reach them all.
  const byParts = (/** @type {Passage} */ passage) => {
    const { icon } = passage;
    return icon ? icon.leads.map((part) => iconPassage(icon, part)) : [passage];
  };
  const pictures = new Map(
    uneven.flatMap(byParts).map((passage) => [passage, pictureBehind(passage.box, passage.icon)]),
  );
  /** @type {Map<string, Passage[]>} */
  const alike = new Map();
  for (const passage of [...flat.flatMap(({ passages }) => passages).flatMap(byParts), ...pictures.keys()]) {
    const { box, pseudo, ink, large, haloed, part } = passage;
    const drawn = part && [
      kindOf(part.box),
      tagAndClasses(part.element),
      part.property,
      part.element.getAttribute(part.property),
    ];
    const key = [kindOf(box), pseudo, ink, large, haloed, pictures.get(passage)?.box.index, drawn];
    appendTo(alike, key.join("|"), passage);
  }
  const wanted = new Set(failing);
  const groups = [...alike.values()]
    .filter((passages) => passages.some(isPassageSeen))
    .map((passages) => ({ passage: passages[0], nodes: passages.map(speakerOf).map(handleOf) }))
    .map((group) => ({ ...group, fails: group.nodes.some((node) => wanted.has(node)) }))
    .sort((one, other) => Number(other.fails) - Number(one.fails));
  /** @type {Set<Element>} */
  const elements = new Set();
  for (const start of groups.flatMap(({ passage }) => [passage.box, pictures.get(passage)?.box, passage.part])) {
    for (let up = start?.element ?? null; up && !elements.has(up); up = flatParent(up)) elements.add(up);
  }
  beginPaints([...elements], isFirst);
  /** @type {Map<string, { recipe: object, key: string, nodes: number[] }>} */
  const texts = new Map();
  for (const { passage, nodes } of groups) {
    const recipe = recipeOf(passage, pictures.get(passage) ?? null);
    const key = JSON.stringify(recipe, (name, value) => (name === "is_large" ? undefined : value));
    const text = lookUp(texts, key, () => ({ recipe, key, nodes: /** @type {number[]} */ ([]) }));
    text.nodes = text.nodes.concat(nodes);
  }
  const tokens = pageTokens();
  return { texts: [...texts.values()], tokens, is_dark: isDarkAt(document.documentElement), ...endPaints() };
}
