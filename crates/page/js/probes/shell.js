// The main pane of an app shell, and what the page around it has to scroll.

import { heightOf, rounded } from "../core/area.js";
import { rangeOf, scrollerOf } from "../core/bars.js";
import { describeInScene } from "../core/describe.js";
import { isBehindModal } from "../core/layering.js";
import { foldedPanes } from "../core/panes.js";

/** @import { ShellPane } from "../artifacts.js" */

/** @returns {ShellPane[]} None unless both scroll. */
export function shellPanes() {
  const [[pane], page] = [foldedPanes(), scrollerOf("page")];
  if (!pane || !page || pane.pin || isBehindModal(pane)) return [];
  return [
    {
      element: describeInScene(pane.element),
      top: rounded(pane.rect.top + scrollY),
      height: rounded(heightOf(pane.rect)),
      viewport_height: innerHeight,
      page_range: rangeOf(page.element),
    },
  ];
}
