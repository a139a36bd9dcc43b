// What a row is made of, which tells one that is meant to wrap from one that is not.

import { heightOf, rounded, unite, widthOf } from "../core/area.js";
import { boxesIn, isPicture, namesOf } from "../core/layering.js";
import { isReadable } from "../core/lines.js";
import { perScene } from "../core/memo.js";
import { hasBackground, isOutOfFlow, px } from "../core/style.js";
import { tidy } from "../core/tree.js";
import { closest, matches } from "../core/unshadowed.js";

/** @import { RowMake } from "../artifacts.js" */
/** @import { Area } from "../core/area.js" */
/** @import { Box } from "../core/box.js" */

const MAX_NAMES_LENGTH = 400;
const SAME_SIZE_PX = 2;

/**
 * A picture, or a box without words that a sheet or an icon font draws one in.
 * @type {(box: Box) => boolean}
 */
export const isEmblem = (box) =>
  isPicture(box) ||
  (box.children.length === 0 &&
    (box.style.hasImage ||
      (!box.element.textContent?.trim() && matches(box.element, "i,[class*=icon],[class*=logo]"))));

/** @type {(item: Box) => Box[]} */
const picturesIn = perScene((item) => (item.style.inline ? boxesIn(item).filter(isPicture) : []));

/**
 * An inline link is only as high as a line of text, whatever picture it holds.
 * @type {(item: Box) => Area}
 */
export const extentOf = (item) => picturesIn(item).reduce((area, { rect }) => unite(area, rect), item.rect);

/** @type {(box: Box) => boolean} */
const isBoxed = (box) =>
  boxesIn(box)
    .slice(0, 2)
    .some(
      ({ style, computed }) =>
        hasBackground(style) || (px(computed.borderTopWidth) > 0 && px(computed.borderLeftWidth) > 0),
    );

/** @type {(row: Box, items: Box[]) => RowMake} */
export function makeOf(row, items) {
  const last = items[items.length - 1];
  const most = (/** @type {(item: Box) => boolean} */ test) => items.filter(test).length * 2 > items.length;
  const isWorded = (/** @type {Box} */ item) =>
    [row, ...boxesIn(item)].some(({ runs }) =>
      runs.some(
        (run) =>
          item.holds(run.owner) &&
          isReadable(run) &&
          !run.owner.mask &&
          !isOutOfFlow(run.owner.style) &&
          px(run.owner.computed.textIndent) >= 0,
      ),
    );
  const named = [row, row.parent ?? row, ...boxesIn(last).slice(0, 3)].filter(
    ({ element }) => element !== document.body,
  );
  const image = boxesIn(last).find(isPicture)?.element;
  const ownText = row.runs
    .filter(({ owner }) => owner === row)
    .map(({ node }) => node.data)
    .join("");
  const isNavigation = closest(row.element, "nav,header,[role=navigation],[role=menubar],[role=tablist]") !== null;
  const isInSentence =
    matches(row.element, "p,td,dd,li,h1,h2,h3,h4,h5,h6,pre,code") && !isNavigation && !/[|·•]/.test(ownText);
  const [size, { computed }] = [extentOf(last), last];
  const isFlex = row.style.display.includes("flex");
  return {
    names: tidy(
      named
        .map(
          ({ element }) =>
            `${namesOf(element)} ${element.getAttribute("aria-label") ?? ""} ${element.getAttribute("rel") ?? ""}`,
        )
        .join(" "),
      MAX_NAMES_LENGTH,
    ),
    image_names: tidy(
      `${image?.getAttribute("alt") ?? ""} ${image?.getAttribute("src")?.replace(/^data:.*|[?#].*/s, "") ?? ""}`,
      MAX_NAMES_LENGTH,
    ),
    is_navigation: isNavigation,
    is_prose: most((item) => item.style.inline && isWorded(item)) && (isInSentence || /[,;\p{L}]/u.test(ownText)),
    has_words: most(isWorded),
    has_pictures: most((item) => boxesIn(item).some(isEmblem)),
    is_boxed: most(isBoxed),
    is_of_one_size: items
      .map(extentOf)
      .every(
        (other) =>
          Math.abs(widthOf(other) - widthOf(size)) + Math.abs(heightOf(other) - heightOf(size)) <= SAME_SIZE_PX,
      ),
    item_height: rounded(heightOf(size)),
    gaps: isFlex ? [px(row.computed.rowGap), px(row.computed.columnGap)] : [0, 0],
    margins: last.style.inline ? 0 : px(computed.marginTop) + px(computed.marginBottom),
  };
}
