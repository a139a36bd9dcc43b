// Images, words that programs print by mistake, and whether the page shows anything.

import { hasRoom, overlaps, viewportArea } from "../core/area.js";
import { isSeen, reachable } from "../core/clip.js";
import { cuePattern } from "../core/cues.js";
import { describe, speakerFor } from "../core/describe.js";
import { isPicture } from "../core/layering.js";
import { fieldText, isRunSeen } from "../core/lines.js";
import { pseudosOf } from "../core/pseudo.js";
import { scene } from "../core/scene.js";
import { flatClosest, leadingText, rootOf, tidy } from "../core/tree.js";
import { closest, matches } from "../core/unshadowed.js";
import { hasErrorOverlay } from "../load/faults.js";

/** @import { Leak, ProbeSettings } from "../artifacts.js" */
/** @import { Box } from "../core/box.js" */

const MIN_CODE_SAMPLES_OF_A_TECHNICAL_PAGE = 3;
/** Of a `content`, with its quotes. A shorter one is a space or a bullet. */
const MAX_EMPTY_CONTENT_LENGTH = 4;

/** @type {(image: HTMLImageElement) => boolean} */
function isOtherwiseDescribed(image) {
  const hasText = (/** @type {string | null | undefined} */ text) => Boolean(text?.trim());
  const labels = (image.getAttribute("aria-labelledby") ?? "").split(/\s+/);
  const isDecorative = matches(image, "[role=presentation],[role=none]") && !image.hasAttribute("tabindex");
  return (
    isDecorative ||
    Boolean(closest(image.parentElement, "[role=img]:is([aria-label],[aria-labelledby])")) ||
    hasText(image.getAttribute("aria-label")) ||
    hasText(image.title) ||
    labels.some((id) => hasText(rootOf(image).getElementById(id)?.textContent))
  );
}

/** @type {(image: HTMLImageElement) => Promise<string | null>} */
async function failureOf(image) {
  if (!image.complete || image.naturalWidth > 0) return null;
  if (image.currentSrc === "" && !image.getAttribute("src")) {
    const waitsForScript = image.getAttributeNames().some((name) => /^data-.*(src|lazy|original)/.test(name));
    return image.hasAttribute("src") && image.alt && !waitsForScript ? "its src is empty" : null;
  }
  // An SVG without a size has no natural width either, but it decodes.
  return image.decode().then(
    () => null,
    () => "its data is not an image",
  );
}

/**
 * WebKit gives a broken image no width, whatever it asks for.
 * @type {(image: HTMLImageElement) => boolean}
 */
const isTrackingPixel = (image) => image.width === 1 || image.getAttribute("width") === "1";

export async function images() {
  const found = [];
  for (const box of scene().blocks) {
    const image = box.element;
    if (!(image instanceof HTMLImageElement) || !box.style.visible) continue;
    // A broken image with an empty alt collapses, and is still missing from the page.
    const isOnShow = box.shown && (isSeen(box) || (!hasRoom(box.rect) && !isTrackingPixel(image) && isPlaceSeen(box)));
    const failure = isOnShow ? await failureOf(image) : null;
    const alt = image.getAttribute("alt");
    if (!failure && (alt?.trim() || alt === "")) continue;
    const src = image.currentSrc || image.src;
    found.push({
      element: describe(image),
      src: tidy(src, src.startsWith("data:") ? 40 : 2000),
      alt: alt === null ? null : alt.slice(0, 200).toWellFormed(),
      otherwise_described: isOtherwiseDescribed(image),
      aria_hidden: box.ariaHidden,
      failure,
    });
  }
  return found;
}

/** @type {(box: Box) => boolean} */
function isPlaceSeen(box) {
  const { left, top } = box.rect;
  return hasRoom(reachable(box, { left, top, right: left + 4, bottom: top + 4 }));
}

const QUOTED = "code,pre,kbd,samp,var,tt,q,blockquote,dfn,cite,[contenteditable]";
const LISTING = "[class*=code i],[class*=highlight],[class*=editor]";

/** @param {ProbeSettings} settings */
export function leaks({ cues }) {
  const cue = cuePattern(cues.leak, "");
  const technical = document.querySelectorAll("code,pre,tt").length >= MIN_CODE_SAMPLES_OF_A_TECHNICAL_PAGE;
  /** @type {(box: Box, text: string, context: string) => Leak} */
  const leak = ({ element, computed }, text, context) => ({
    element: describe(speakerFor(element)),
    text: tidy(text, 2000),
    context: tidy(context, 2000),
    quoted:
      flatClosest(element, QUOTED) !== null ||
      (/mono|courier/i.test(computed.fontFamily) && (technical || flatClosest(element, LISTING) !== null)),
    technical_page: technical,
    titular: flatClosest(element, "h1,h2,h3,h4,h5,h6,a,th,dt,option") !== null,
  });
  const found = [];
  for (const block of scene().textBlocks) {
    const suspects = block.runs.filter((run) => cue.test(run.node.data) && isRunSeen(run));
    const context = suspects.length > 0 ? leadingText(block.element, 600) : "";
    for (const { owner, node } of suspects) found.push(leak(owner, node.data, context));
  }
  for (const box of scene().controls) {
    // People type anything in a text area, and a password is not shown.
    const value = matches(box.element, "textarea,[type=password]") ? "" : (fieldText(box)?.text ?? "");
    if (cue.test(value) && isSeen(box)) found.push(leak(box, value, value));
  }
  return found;
}

/** `in_view`: some of the content is on the first screen, where a picture can confirm it. */
export function paint() {
  const isContent = (/** @type {Box} */ box) =>
    box.runs.some(isRunSeen) ||
    ((isPicture(box) || box.control === box || hasDrawing(box)) && isSeen(box)) ||
    (mayHaveClosedRoot(box) && isSeen(box));
  const first = scene().blocks.find(isContent);
  const inView = scene().blocks.some((box) => overlaps(box.rect, viewportArea()) && isContent(box));
  return { has_content: first !== undefined, in_view: inView, has_overlay: hasErrorOverlay() };
}

/**
 * One that the markup declares, in an engine that cannot enter it.
 * @type {(box: Box) => boolean}
 */
const mayHaveClosedRoot = ({ element, children }) =>
  element.localName.includes("-") && children.length === 0 && !element.shadowRoot && matches(element, ":defined");

/** @type {(box: Box) => boolean} */
const hasDrawing = (box) =>
  (box.style.hasImage && box.computed.backgroundImage.includes("url(")) ||
  pseudosOf(box).some(({ computed }) => computed.content.length > MAX_EMPTY_CONTENT_LENGTH);
