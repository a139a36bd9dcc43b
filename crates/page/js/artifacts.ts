// Made by `cargo xtask docs` from `artifacts!` in crates/model/src/capture.rs. Edit the source, not this file.

/** `tsc` fails on a row of `Probes` whose function takes or returns another shape. */
type Probe<Answer, Run extends (settings: ProbeSettings) => Answer | Promise<Answer>> = Run;

export type Probes = [
  Probe<SlowInput[], typeof import("./probes/inputs.js").slowInputs>,
  Probe<Overflow[], typeof import("./probes/overflow.js").overflows>,
  Probe<Cut[], typeof import("./probes/cuts.js").cuts>,
  Probe<Collision[], typeof import("./probes/collisions.js").collisions>,
  Probe<Cover[], typeof import("./probes/covers.js").covers>,
  Probe<SmallText[], typeof import("./probes/small-text.js").smallText>,
  Probe<Arrangement[], typeof import("./probes/arrangement.js").arrangement>,
  Probe<Oddity[], typeof import("./probes/oddities.js").oddities>,
  Probe<Target[], typeof import("./probes/targets.js").targets>,
  Probe<Image[], typeof import("./probes/content.js").images>,
  Probe<Leak[], typeof import("./probes/content.js").leaks>,
  Probe<ImageSize[], typeof import("./probes/unfinished.js").imageSizes>,
  Probe<Filler[], typeof import("./probes/unfinished.js").fillers>,
  Probe<Element[], typeof import("./probes/unfinished.js").emptyLists>,
  Probe<Field[], typeof import("./probes/controls.js").fields>,
  Probe<LinkText[], typeof import("./probes/links.js").linkTexts>,
  Probe<Expander[], typeof import("./probes/controls.js").expanders>,
  Probe<Mover[], typeof import("./probes/motion.js").movers>,
  Probe<AxeViolation[], typeof import("./probes/axe.js").axeViolations>,
  Probe<Habit[], typeof import("./probes/habits.js").habits>,
  Probe<Head, typeof import("./probes/document.js").head>,
  Probe<RepeatedId[], typeof import("./probes/document.js").repeatedIds>,
  Probe<Prose[], typeof import("./probes/document.js").prose>,
  Probe<Embed[], typeof import("./probes/document.js").embeds>,
  Probe<Exposure, typeof import("./probes/exposure.js").exposure>,
  Probe<OutwardLink[], typeof import("./probes/links.js").outwardLinks>,
  Probe<Fonts, typeof import("./probes/fonts.js").fonts>,
  Probe<Theme, typeof import("./probes/theme.js").theme>,
  Probe<Cascade, typeof import("./probes/usage.js").cascade>,
];

/** One document's. */
export type Arrangement = {
  frame: number;
  /** Equal at two widths only if the same style rules apply at both. */
  styles: string;
  /** Differs where boxes come, go, or change between side by side and stacked. */
  signature: number;
  /** The nodes that are shown, as inclusive ranges. */
  rendered: [number, number][];
  /** The rows whose items are all on one line. */
  unbroken_rows: number[];
  wraps: Wrap[];
  spills: Spill[];
};

export type AxeViolation = {
  axe_id: string;
  impact: string;
  help: string;
  help_url: string;
  tags: string[];
  act: string[];
  element: Element;
  tag: string;
  role: string | null;
  /** The start tag, without any field's value. */
  html: string;
  advice: string;
  /** For a heading: the level of the one before it, and its own. */
  levels: [number, number] | null;
};

export type Cascade = {
  sheets: SheetUse[];
  /** Declarations that an `!important` one beats on every element. */
  beaten: Clash[];
  /** Declarations of a class that React's inline style beats. */
  inlined: Clash[];
  /** Each element with its `block__part` class, whose block is not around it. */
  strays: [string, Element][];
};

export type Clash = {
  element: Element;
  property: string;
  /** The selectors of both rules. */
  loser: string;
  winner: string;
};

/** Text that shares its place with other text, or lies under an opaque box. */
export type Collision = {
  text: Element;
  partner: Element;
  /** The two sibling boxes that hold them. */
  branches: [Element, Element];
  others: Element[];
  painted_over: boolean;
  width: number;
  height: number;
  /** The height of the smaller glyphs involved. */
  glyph_height: number;
  layering: Layering | null;
};

/** Controls that no hit test reached at any scroll position, and what was hit in their place. */
export type Cover = {
  cover: Element;
  controls: Element[];
  invisible: boolean;
  layering: Layering | null;
};

/** Text or a control beyond an edge that does not scroll. */
export type Cut = {
  content: Element;
  clipper: Element;
  /** The outermost box that crosses the edge with the content. */
  carrier: Element;
  others: Element[];
  side: Side;
  px: number;
  /** None of the content shows. */
  whole: boolean;
  at_page_edge: boolean;
  /** The clipping box is exactly one line tall. */
  is_one_line: boolean;
  intent: Intent | null;
};

/** An element of the page, as rules and reports refer to it. */
export type Element = {
  /** Finds the element again for as long as the page stays open. */
  handle: Handle;
  selector: string;
  /** Its kind and its text, such as `button "Pay now"`. */
  label: string;
  /** Identifies it across runs, without its position or its classes. */
  subject: string;
  /** Equal for elements that look like instances of one component. */
  shape: string;
  /** In the coordinates of the top page. */
  bounds: Rect;
};

/** A script, a style sheet or a frame that the document names. */
export type Embed = {
  element: Element;
  tag: string;
  url: string;
  blocks_rendering: boolean;
  /** It has an `integrity`, or for a frame a `sandbox`. */
  is_guarded: boolean;
};

/** An element with `aria-expanded` that names nothing which exists. */
export type Expander = {
  element: Element;
  tag: string;
  missing_id: string | null;
  /** It is collapsed and a library made the id, so the panel is rendered when it opens. */
  is_deferred: boolean;
};

/** What any script on the page can read. Values stay in the page. */
export type Exposure = {
  stored: StoredKey[];
  cookies: string[];
};

export type Field = {
  element: Element;
  form: Element | null;
  /** An input's type, or else the tag. */
  kind: string;
  /** Its `name`, or else its id. */
  name: string;
  label: string;
  /** Its own, or its form's. */
  autocomplete: string | null;
  is_required: boolean;
  has_pattern: boolean;
  /** Its form has `novalidate`, and so leaves the checking to a script. */
  is_checked_by_script: boolean;
  /** A style hides its letters, or a button beside it chooses whether they show. */
  can_be_masked: boolean;
  /** An error message beside it that nothing ties to it. */
  loose_error: Element | null;
};

/** Visible text that holds a word which drafts are filled with. */
export type Filler = {
  element: Element;
  text: string;
};

export type FontFace = {
  family: string;
  display: string;
  sheet: string | null;
};

export type Fonts = {
  /** Those that the page asked the network for, icon fonts aside. */
  faces: FontFace[];
  /** Some face is adjusted to the measures of another. */
  has_matched_fallback: boolean;
  /** For each `font-family` that names web fonts alone, the first element with it. */
  without_fallback: [string, Element][];
};

/** A call that a script made, or a statement that one holds. */
export type Habit = {
  kind: HabitKind;
  url?: string;
  /** What was written, the error, or the code around the statement. */
  detail: string;
  stack: StackFrame[];
  is_minified?: boolean;
};

export type HabitKind = "sync_xhr" | "document_write" | "service_worker" | "debugger" | "eval";

export type Handle = {
  frame: number;
  node: number;
};

export type Head = {
  /** False for an SVG or other XML document, which has no head to judge. */
  is_html: boolean;
  title: string;
  /** By `name`, `property` or `http-equiv`, in lower case. None is empty. */
  metas: Record<string, string>;
  has_canonical: boolean;
  /** At whichever width. */
  has_h1: boolean;
  shown_h1s: Element[];
};

export type Image = {
  element: Element;
  src: string;
  alt: string | null;
  /** It has a title, an ARIA name or a role that makes it decorative. */
  otherwise_described: boolean;
  aria_hidden: boolean;
  /** Why it shows nothing although it has a source. */
  failure: string | null;
};

/** A raster image that is shown at another size than its own. */
export type ImageSize = {
  element: Element;
  src: string;
  natural: [number, number];
  shown: [number, number];
  /** Its `object-fit` is `fill`. */
  is_stretched: boolean;
};

/** A sign that content is out of view by design. */
export type Intent = "ellipsis" | "line_clamp" | "fade" | "toggle" | "scripted_scroll" | "slides" | "moving" | "offstage" | "decorative";

/** A sign that one thing lies on another by design. */
export type Layering = "popup" | "stack" | "watermark" | "echo" | "badge" | "moving";

/** Visible text that holds a word which programs print by mistake. */
export type Leak = {
  element: Element;
  /** The text node or the field's value. */
  text: string;
  /** The text of the line or cell around it. */
  context: string;
  /** It is marked up or styled as code, a quotation or a term. */
  quoted: boolean;
  /** The page shows code samples or defines terms in code markup. */
  technical_page: boolean;
  /** It stands in a heading, a link or a table's header. */
  titular: boolean;
};

/** A link whose name is short. */
export type LinkText = {
  element: Element;
  name: string;
  /** How many other words its sentence, item, cell, description or card's heading has. */
  context_words: number;
};

export type Movement = "animation" | "transition" | "media";

/** Something that moves across the screen, or plays by itself. */
export type Mover = {
  element: Element;
  kind: Movement;
  /** An animation's name, a transition's properties, or the source of a video. */
  what: string;
  /** It goes on for over five seconds. */
  is_lasting: boolean;
  is_control: boolean;
  /** It is small, or says that something is loading. */
  is_indicator: boolean;
  can_be_paused: boolean;
  /** The page asks for `prefers-reduced-motion`, in a sheet or in a script. */
  sheets_ask: boolean;
  scripts_ask: boolean;
};

export type Neighbour = {
  selector: string;
  /** The whole target, and one box for each line that it takes. */
  area: Rect;
  lines: Rect[];
};

/** Something that holds in a narrow range of widths, and on neither side of it. */
export type Oddity = {
  element: Element;
  /** Its partner first, for the kinds that have one. */
  others: Element[];
  kind: OddityKind;
};

export type OddityKind = "appears" | "vanishes" | "both" | "neither" | "overlaps" | "beside" | "stacked";

export type OutwardLink = {
  element: Element;
  url: string;
  /** It opens a tab without `noopener` or `noreferrer`. */
  shares_opener: boolean;
};

/** A box that makes the page scroll sideways. */
export type Overflow = {
  culprit: Element;
  /** The boxes that it stretches, or the items that do not fit in it. */
  involved: Element[];
  side: Side;
  px: number;
  /** A `::before` or `::after` of the culprit sticks out, not its own box. */
  pseudo: boolean;
  in_frame: boolean;
};

/** The one argument of every probe. */
export type ProbeSettings = {
  min_text_px: number;
  min_target_px: number;
  /** Whether the WCAG level is AAA. */
  aaa: boolean;
  /** The widths on either side, if this one is in a narrow range between two media queries. */
  between: [number, number] | null;
};

/** Running text, with the language that is declared for it. */
export type Prose = {
  element: Element;
  lang: string;
  text: string;
  /** The element is the root, or has a `lang` of its own. Otherwise it is one long paragraph. */
  is_root: boolean;
  declares: boolean;
};

export type Rect = {
  x: number;
  y: number;
  width: number;
  height: number;
};

export type RepeatedId = {
  id: string;
  count: number;
  /** The first few that have it. */
  holders: Element[];
  /** A label, a link or an ARIA attribute names it. */
  is_referenced: boolean;
};

export type SheetUse = {
  url: string | null;
  rules: number;
  unused: number;
  examples: string[];
};

export type Side = "top" | "right" | "bottom" | "left";

/** A click or a key press that took long to show. */
export type SlowInput = {
  event: string;
  element: Element | null;
  duration_ms: number;
  handlers_ms: number;
};

export type SmallText = {
  element: Element;
  font_px: number;
  /** The product of the transforms and zoom above it. */
  scale: number;
};

/** Content that shows outside the painted box around it. */
export type Spill = {
  content: Element;
  /** The outermost box that crosses the edge with the content. */
  carrier: Element;
  holder: Element;
  side: Side;
  px: number;
  /** A position, a transform or a negative margin puts it there. */
  offset: boolean;
  partly_inside: boolean;
};

/** A place in a served script or document. Lines and columns count from 1. */
export type StackFrame = {
  function: string;
  url: string;
  line: number;
  column: number;
};

export type StoredKey = {
  area: string;
  key: string;
  holds_jwt: boolean;
  /** The value is one long word, or JSON with such a word under a token's name. */
  is_opaque: boolean;
  wraps_token: boolean;
};

/** A pointer target below the required size. */
export type Target = {
  element: Element;
  area: Rect;
  in_sentence: boolean;
  /** The browser chose its size, as for an unstyled checkbox. */
  native_size: boolean;
  /** A label or a link to the same place is large enough. */
  has_equivalent: boolean;
  neighbours: Neighbour[];
};

export type Theme = {
  has_dark_mode: boolean;
  /** The root's colour variables that no rule for dark mode sets, with their values. */
  unthemed: [string, string][];
};

/** A row whose last item is alone on a second line. */
export type Wrap = {
  row: Element;
  item: Element;
  items_above: number;
  fills_line: boolean;
  follows_field: boolean;
};
