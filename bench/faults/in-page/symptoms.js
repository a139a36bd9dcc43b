// Runs in the site. It shares no code with pageglass, so that pageglass has something to be wrong about.

/** @typedef {"scrolls" | "cut" | "overlap" | "spills" | "pale" | "tiny"} Symptom */
/** @typedef {Record<string, number>} Levels By symptom and text, such as "cut 12": 1 by a hair, 2 so that anyone would see it. */

/**
 * @param {Symptom[]} wanted
 * @returns {Levels}
 */
export function measureSymptoms(wanted) {
  /** @typedef {{ left: number, right: number, top: number, bottom: number }} Rect */
  /**
   * What an element's ancestors, and the element itself, do to its text.
   * @typedef {object} Frame
   * @property {Rect} visible
   * @property {Rect} reachable Text outside it cannot be scrolled to, and has no ellipsis.
   * @property {Rect} painted The nearest box whose edge can be seen.
   * @property {boolean} isFixed
   */

  /** @type {Levels} */
  const levels = {};
  /** @type {(key: string, amount: number, hair: number, plain: number) => void} */
  const note = (key, amount, hair, plain) => {
    if (amount >= hair) levels[key] = Math.max(levels[key] ?? 1, amount >= plain ? 2 : 1);
  };
  const root = document.documentElement;
  const cannotScroll = [root, document.body].some((one) => /hidden|clip/.test(getComputedStyle(one).overflowX));
  if (wanted.includes("scrolls") && !cannotScroll) note("scrolls", root.scrollWidth - root.clientWidth, 1, 20);
  if (wanted.every((one) => one === "scrolls")) return levels;

  const ANYWHERE = { left: -Infinity, right: Infinity, top: -Infinity, bottom: Infinity };
  /** @type {(one: Rect, other: Rect) => Rect} */
  const shared = (one, other) => ({
    left: Math.max(one.left, other.left),
    right: Math.min(one.right, other.right),
    top: Math.max(one.top, other.top),
    bottom: Math.min(one.bottom, other.bottom),
  });
  /** @type {(inner: Rect, outer: Rect) => number} */
  const overhang = (inner, outer) =>
    Math.max(outer.left - inner.left, inner.right - outer.right, outer.top - inner.top, inner.bottom - outer.bottom);
  /** @type {(right: number, isFixed: boolean) => Frame} */
  const screenUpTo = (right, isFixed) => {
    const screen = { ...ANYWHERE, left: 0, top: 0, right };
    return { visible: screen, reachable: screen, painted: ANYWHERE, isFixed };
  };

  /** @type {Map<Element, Frame>} */
  const frames = new Map();
  /** @type {(element: Element | null) => Frame} */
  const frameOf = (element) => {
    if (!element || element === document.body) return screenUpTo(cannotScroll ? root.clientWidth : Infinity, false);
    const known = frames.get(element);
    if (known) return known;
    const style = getComputedStyle(element);
    const isPlaced = style.position === "absolute" && element instanceof HTMLElement;
    const frame =
      style.position === "fixed"
        ? screenUpTo(root.clientWidth, true)
        : { ...frameOf(isPlaced ? element.offsetParent : element.parentElement) };
    frames.set(element, frame);
    if (style.display === "inline" || style.display === "contents") return frame;
    const box = element.getBoundingClientRect();
    const hasBorder = style.borderRightWidth !== "0px" && style.borderBottomWidth !== "0px";
    if (hasBorder || !["rgba(0, 0, 0, 0)", "rgb(255, 255, 255)"].includes(style.backgroundColor)) frame.painted = box;
    /** @type {(overflow: string, isMarked: boolean, sides: Partial<Rect>, open: Partial<Rect>) => void} */
    const clip = (overflow, isMarked, sides, open) => {
      if (overflow === "visible") return;
      const edges = { ...ANYWHERE, ...sides };
      const isLost = /hidden|clip/.test(overflow) && !isMarked;
      frame.visible = shared(frame.visible, edges);
      frame.reachable = isLost ? shared(frame.reachable, edges) : { ...frame.reachable, ...open };
    };
    const { left, right, top, bottom } = box;
    clip(style.overflowX, style.textOverflow === "ellipsis", { left, right }, { left: -Infinity, right: Infinity });
    clip(style.overflowY, style.webkitLineClamp !== "none", { top, bottom }, { top: -Infinity, bottom: Infinity });
    return frame;
  };

  const canvas = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })
  );
  /** @type {(layers: string[]) => number} */
  const luminance = (layers) => {
    for (const color of ["white", ...layers]) {
      canvas.fillStyle = color;
      canvas.fillRect(0, 0, 1, 1);
    }
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map((byte) =>
      byte <= 10 ? byte / 255 / 12.92 : ((byte / 255 + 0.055) / 1.055) ** 2.4,
    );
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  };
  /**
   * The share of the contrast that WCAG asks for which is lacking; 0 on a picture or a gradient.
   * @type {(element: Element) => number}
   */
  const paleness = (element) => {
    const layers = [];
    for (let /** @type {Element | null} */ one = element; one; one = one.parentElement) {
      const { backgroundColor, backgroundImage } = getComputedStyle(one);
      if (backgroundImage !== "none") return 0;
      layers.unshift(backgroundColor);
      if (backgroundColor.startsWith("rgb(")) break;
    }
    const { color, fontSize, fontWeight } = getComputedStyle(element);
    const both = [luminance(layers) + 0.05, luminance([...layers, color]) + 0.05];
    const isLarge = Number.parseFloat(fontSize) >= (Number(fontWeight) >= 700 ? 18.66 : 24);
    return 1 - Math.max(...both) / Math.min(...both) / (isLarge ? 3 : 4.5);
  };

  /** @type {(Rect & { text: number, isFixed: boolean })[]} */
  const lines = [];
  const [walker, range] = [document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), new Range()];
  for (let text = 0; walker.nextNode(); text++) {
    const { nodeValue, parentElement } = walker.currentNode;
    if (!/\w/.test(nodeValue ?? "")) continue;
    if (!parentElement?.checkVisibility({ opacityProperty: true, visibilityProperty: true })) continue;
    const { visible, reachable, painted, isFixed } = frameOf(parentElement);
    range.selectNode(walker.currentNode);
    // The middle three fifths of each line, which is about its letters.
    const letters = [...range.getClientRects()]
      .filter(({ width }) => width > 2)
      .map(({ x, y, width, height }) => new DOMRect(x, y + height * 0.2, width, height * 0.6));
    const seen = letters
      .map((line) => shared(line, visible))
      .filter(({ left, right, top, bottom }) => right - left > 2 && bottom - top > 2);
    // Text that is wholly out of sight may be in a closed drawer, so it is never plainly cut.
    if (wanted.includes("cut"))
      for (const line of letters) note(`cut ${text}`, overhang(line, reachable), 2, seen.length > 0 ? 12 : Infinity);
    if (seen.length === 0) continue;
    if (wanted.includes("spills")) for (const line of seen) note(`spills ${text}`, overhang(line, painted), 2, 12);
    if (wanted.includes("pale")) note(`pale ${text}`, paleness(parentElement), 0.01, 0.2);
    if (wanted.includes("tiny"))
      note(`tiny ${text}`, 12 - Number.parseFloat(getComputedStyle(parentElement).fontSize), 0.1, 1);
    if (wanted.includes("overlap")) lines.push(...seen.map((line) => ({ ...line, text, isFixed })));
  }

  lines.sort((one, other) => one.top - other.top);
  for (const [index, one] of lines.entries()) {
    for (let next = index + 1; lines[next]?.top < one.bottom; next++) {
      const other = lines[next];
      const { left, right, top, bottom } = shared(one, other);
      if (one.text === other.text || one.isFixed !== other.isFixed || right - left <= 2) continue;
      const depth = (bottom - top) / Math.min(one.bottom - one.top, other.bottom - other.top);
      const pair = `${Math.min(one.text, other.text)}+${Math.max(one.text, other.text)}`;
      note(`overlap ${pair}`, depth, 0.2, right - left > 10 ? 0.5 : Infinity);
    }
  }
  return levels;
}
