// The declarations that decide an element's styles, its own and those that it inherits.

import { toRect } from "../core/area.js";
import { beginPass } from "../core/scene.js";
import { flatLineage } from "../core/tree.js";
import { declaredNames, longhandsOf, winnersOn } from "../styles/cascade.js";
import { describeSuspect } from "../styles/suspects.js";

const INHERITED =
  /^(color|font-(family|size|style|weight)|line-height|letter-spacing|text-(align|transform|indent|wrap-mode)|white-space-collapse|word-break|overflow-wrap|visibility|direction|cursor)$/;

/** @type {(element: Element, wanted: string[]) => object} */
export function winningStyles(element, wanted) {
  beginPass();
  const lineage = flatLineage(element);
  const [computed, asked] = [getComputedStyle(element), wanted.flatMap(longhandsOf)];
  const isAsked = (/** @type {string} */ longhand) =>
    wanted.length > 0 ? asked.includes(longhand) : !longhand.startsWith("--");

  /** @type {Set<string>} */
  const decided = new Set();
  const winners = winnersOn(lineage, (style) => [...style].filter(isAsked)).flatMap((own, distance) => {
    // The browser's own sheet can break the chain, as it does for a button's colour.
    const reaches = (/** @type {string} */ name) =>
      distance === 0 ||
      (INHERITED.test(name) &&
        getComputedStyle(lineage[distance]).getPropertyValue(name) === computed.getPropertyValue(name));
    const deciding = own.filter(({ match, name }) => !match.pseudo && !decided.has(name) && reaches(name));
    for (const { name } of deciding) decided.add(name);
    return [...new Set(deciding.map(({ match }) => match))].flatMap((match) =>
      declaredNames(match.style).flatMap((written) => {
        const stakes = longhandsOf(written).filter(isAsked);
        const won = stakes.filter((name) => deciding.some((one) => one.match === match && one.name === name));
        if (won.length === 0 || match.style.getPropertyValue(written) === "") return [];
        const isPartial = distance === 0 && won.length < stakes.length;
        return [{ suspect: describeSuspect(match, written), distance, won, is_partial: isPartial }];
      }),
    );
  });

  const { left, top, right, bottom } = element.getBoundingClientRect();
  const shown = wanted.length > 0 ? wanted : ["display", "position", "margin", "border-width", "padding"];
  return {
    bounds: toRect({ left: left + scrollX, top: top + scrollY, right: right + scrollX, bottom: bottom + scrollY }),
    computed: shown.map((name) => [name, computed.getPropertyValue(name)]),
    winners,
  };
}
