// What a page shows in place of content that has not come, and how much else it has.

import {
  centreOf,
  fillsViewport,
  heightOf,
  overlaps,
  sizeOf,
  viewportArea,
  viewportShare,
  widthOf,
} from "../core/area.js";
import { isSeen } from "../core/clip.js";
import { boxesIn, isPicture, namesOf } from "../core/layering.js";
import { perScene } from "../core/memo.js";
import { beginSweepPass, scene } from "../core/scene.js";
import { hasBackground, px } from "../core/style.js";
import { flatClosest, leadingText, tidy, topmostElementAt } from "../core/tree.js";
import { closest, contains, matches } from "../core/unshadowed.js";
import { askPage } from "./turns.js";

/** @import { Box } from "../core/box.js" */
/**
 * A notice says in words or by ARIA that something is loading. A spinner only looks like it.
 * @typedef {"skeleton" | "notice" | "spinner"} Kind
 */

const FRAME = "nav,header,footer,aside,[role=navigation],[role=banner],[role=contentinfo],[role=complementary]";
const SKELETON_NAME = /skeleton|shimmer|placeholder-(glow|wave)|content-loader/i;
const SPINNER_NAME = /spinner|(^|[\s_-])(pre)?load(er|ing)($|[\s_-])|animate-spin/i;
const LOADING_VERBS =
  "loading|please wait|one moment|fetching|preparing|generating|initiali[sz]ing|(wird )?(ge)?laden|lade|lädt|chargement|cargando|carregando|caricamento|" +
  "ładowanie|laddar|загрузка|読み込み中|加载中|正在加载|載入中|로딩 ?중|불러오는 중";
/** The verb alone, or a short phrase around it that trails off. */
const LOADING_WORDS = new RegExp(
  `^(${LOADING_VERBS}) ?[.…!]*$|^(.{1,20} )?(${LOADING_VERBS})([ ,].{1,40})?(…|\\.\\.\\.)$`,
  "i",
);
const MAX_LOADING_WORDS = 70;
/** Smaller is an icon or a status dot, and larger is a picture. */
const MIN_SPINNER_PX = 14;
const MAX_SPINNER_PX = 128;
const MIN_BAR_WIDTH_PX = 40;
const MIN_PICTURE_PX = 130;
/** Of the viewport. */
const LARGE_PART = 0.15;

/** @type {(box: Box) => number} */
const charactersIn = (box) =>
  boxesIn(box).reduce((sum, { runs }) => runs.reduce((own, { node }) => own + node.data.trim().length, sum), 0);

/**
 * Each box that moves for ever, itself or by a pseudo-element, with how it changes and how large the moving part is.
 * @returns {{ box: Box, change: string, size: number }[]}
 */
function endlessMotions() {
  const { byElement, roots } = scene();
  /** @type {(element: Element | null, change: string, pseudo?: string | null) => ReturnType<typeof endlessMotions>} */
  const motionOf = (element, change, pseudo) => {
    const box = element && byElement.get(element);
    if (!box) return [];
    const { width, height } = pseudo ? getComputedStyle(box.element, pseudo) : box.computed;
    return [{ box, change, size: Math.max(px(width), px(height)) || widthOf(box.rect) }];
  };
  const animated = roots
    .flatMap((root) => root.getAnimations())
    .flatMap(({ effect }) =>
      effect instanceof KeyframeEffect && effect.getTiming().iterations === Infinity
        ? motionOf(
            effect.target instanceof SVGElement ? (effect.target.ownerSVGElement ?? effect.target) : effect.target,
            JSON.stringify(effect.getKeyframes()),
            effect.pseudoElement,
          )
        : [],
    );
  const drawn = roots.flatMap((root) => [
    ...root.querySelectorAll("animateTransform[type=rotate][repeatCount=indefinite]"),
  ]);
  return [...animated, ...drawn.flatMap((part) => motionOf(closest(part, "svg"), "rotate"))];
}

/** @type {(box: Box, change: string, size: number) => Kind | null} */
function kindByMotion(box, change, size) {
  if (charactersIn(box) > 0) return null;
  if (/rotate/.test(change)) {
    const isNamedPicture = matches(box.element, "img[alt]:not([alt='']),[role=img]");
    return size <= MAX_SPINNER_PX && !isNamedPicture ? "spinner" : null;
  }
  const isBar = boxesIn(box).some((inner) => hasBackground(inner.style)) && !boxesIn(box).some(isPicture);
  const isInFlow = box.style.position !== "absolute" && box.style.position !== "fixed";
  return isBar && isInFlow && widthOf(box.rect) >= MIN_BAR_WIDTH_PX && /opacity|background/.test(change)
    ? "skeleton"
    : null;
}

/** @type {(box: Box) => boolean} */
const isBusy = ({ element }) => element.getAttribute("aria-busy") === "true";

/** @type {(box: Box) => Kind | null} */
const kindByMarkup = perScene((box) => {
  const { element } = box;
  const names = namesOf(element);
  const isProgress = matches(element, "progress:not([value]),[role=progressbar]:not([aria-valuenow],progress)");
  const isNamed = SKELETON_NAME.test(names) || SPINNER_NAME.test(names);
  const ownWords =
    box.runs.length > 0 && box.runs.length < 4 ? tidy(box.runs.map(({ node }) => node.data).join(""), 80) : "";
  if (LOADING_WORDS.test(ownWords) && !matches(element, "td,th,dt,option,label,code,pre")) return "notice";
  if (!(isBusy(box) || isProgress || isNamed) || matches(element, "img,iframe,video")) return null;
  const characters = charactersIn(box);
  if (isBusy(box)) return characters <= MAX_LOADING_WORDS ? "skeleton" : "notice";
  if (characters > 0 || boxesIn(box).some((inner) => matches(inner.element, "img,iframe,video,input,canvas")))
    return null;
  if (isProgress || matches(element, "[role=status],[role=status] > *")) return "notice";
  return SKELETON_NAME.test(names) ? "skeleton" : "spinner";
});

/** @returns {Map<Box, Kind>} */
function placeholderBoxes() {
  const [{ boxes }, motions] = [scene(), endlessMotions()];
  /** @type {[Box | undefined, Kind | null][]} */
  const found = [];
  for (const { box, change, size } of motions) found.push([box, kindByMotion(box, change, size)]);
  // A bar that stands still shows a figure, although it does not state it.
  const isStillBar = (/** @type {Box} */ box) =>
    matches(box.element, "[role=progressbar]:not(progress,svg)") && !motions.some((motion) => box.holds(motion.box));
  for (const box of boxes) found.push([box, kindByMarkup(box) && !isStillBar(box) ? kindByMarkup(box) : null]);
  const counts = (/** @type {Box} */ box) =>
    !box.control && isSeen(box) && Math.max(widthOf(box.rect), heightOf(box.rect)) >= MIN_SPINNER_PX;
  return new Map(found.flatMap(([box, kind]) => (box && kind && counts(box) ? [[box, kind]] : [])));
}

/** @type {(box: Box) => boolean} */
const isInFrame = ({ element }) => {
  const around = flatClosest(element, `${FRAME},main,[role=main],article`);
  return around !== null && matches(around, FRAME) && !flatClosest(around, "main,[role=main],article");
};

/**
 * How much the page has besides its frame, its headings and these boxes, in characters. A picture or a field counts
 * as a sentence. It stops counting at `enough`.
 * @type {(leftOut: Box[], enough: number) => number}
 */
export function contentAmount(leftOut, enough) {
  let amount = 0;
  for (const box of scene().blocks) {
    const { element, rect } = box;
    const isLarge = () => isPicture(box) && Math.min(widthOf(rect), heightOf(rect)) >= MIN_PICTURE_PX;
    const text = /^h[1-6]$/.test(element.localName)
      ? 0
      : box.runs.reduce((sum, { node }) => sum + node.data.trim().length, 0);
    const own = text + (matches(element, "input,select,textarea") ? 40 : isLarge() ? 100 : 0);
    if (own > 0 && isSeen(box) && !isInFrame(box) && !leftOut.some((other) => other.holds(box))) amount += own;
    if (amount >= enough) break;
  }
  return amount;
}

/** @type {(box: Box) => boolean} */
function coversThePage(box) {
  const layer = box.pin;
  const isInFront = () => contains(layer?.element, topmostElementAt(...centreOf(viewportArea())));
  if (!layer || !fillsViewport(layer.rect)) return false;
  return charactersIn(layer) <= MAX_LOADING_WORDS && isInFront();
}

/**
 * It is centred in a large part that holds nothing else, or at the end of the main part.
 * @type {(box: Box) => boolean}
 */
function standsAlone(box) {
  const holder = box.lineage().findLast((above) => charactersIn(above) === 0) ?? box;
  const { parent, rect } = holder;
  const isCentred = parent !== null && Math.abs(centreOf(box.rect)[0] - centreOf(parent.rect)[0]) < 2;
  const isLast = matches(parent?.element, "main,section") && parent?.children.at(-1) === holder;
  return (
    widthOf(box.rect) <= MAX_SPINNER_PX && isCentred && (isLast || sizeOf(rect) >= sizeOf(viewportArea()) * LARGE_PART)
  );
}

/** @param {number} enough */
export function placeholders(enough) {
  beginSweepPass();
  const kinds = placeholderBoxes();
  const all = [...kinds.keys()].filter((box) => !isInFrame(box)).slice(0, 200);
  const outermost = all.filter((box) => !all.some((other) => other !== box && other.holds(box)));
  const skeletons = outermost.filter((box) => kinds.get(box) === "skeleton");
  const named = skeletons[0] ?? outermost[0];
  const words = named && leadingText(named.element, MAX_LOADING_WORDS);
  return {
    shown: named ? (words && `"${words}"`) || (named === skeletons[0] ? "a skeleton" : "a spinner") : null,
    is_declared:
      skeletons.length > 1 || all.some((box) => kinds.get(box) === "notice" || isBusy(box) || standsAlone(box)),
    is_in_view: outermost.some(({ rect }) => overlaps(rect, viewportArea())),
    skeleton_share: skeletons.reduce((sum, box) => sum + viewportShare(box.rect), 0),
    covers_page: outermost.some(coversThePage),
    content: contentAmount(outermost, enough),
    has_scripts: document.scripts.length > 0,
    is_working: askPage("working"),
    refresh_s: refreshDelay(),
  };
}

/** @returns {number | null} After how many seconds a `<meta>` sends the visitor elsewhere. */
function refreshDelay() {
  const content = document.querySelector("meta[http-equiv=refresh i]")?.getAttribute("content") ?? "";
  const [, seconds] = /^\s*([\d.]+)\s*[;,]\s*\S/.exec(content) ?? [];
  return seconds ? Number.parseFloat(seconds) || 0 : null;
}
