// Made by `cargo xtask docs` from `artifacts!` in crates/model/src/capture.rs. Edit the source, not this file.

/** `tsc` fails on a row of `Probes` whose function takes or returns another shape. */
type Probe<Answer, Run extends (settings: ProbeSettings) => Answer | Promise<Answer>> = Run;

export type Probes = [
  Probe<SlowInput[], typeof import("./probes/inputs.js").slowInputs>,
  Probe<Overflow[], typeof import("./probes/overflow.js").overflows>,
  Probe<Cut[], typeof import("./probes/cuts.js").cuts>,
  Probe<Collision[], typeof import("./probes/collisions.js").collisions>,
  Probe<Cover[], typeof import("./probes/covers.js").covers>,
  Probe<Squeeze[], typeof import("./probes/squeezes.js").squeezes>,
  Probe<BrokenWords[], typeof import("./probes/broken-words.js").brokenWords>,
  Probe<TightText[], typeof import("./probes/tight-text.js").tightText>,
  Probe<Overlay[], typeof import("./probes/overlays.js").overlays>,
  Probe<Sticky[], typeof import("./probes/stickies.js").stickies>,
  Probe<Anchor[], typeof import("./probes/anchors.js").anchors>,
  Probe<Pass[], typeof import("./probes/passes.js").passes>,
  Probe<ClearBar[], typeof import("./probes/clear-bars.js").clearBars>,
  Probe<SmallText[], typeof import("./probes/small-text.js").smallText>,
  Probe<Arrangement[], typeof import("./probes/arrangement.js").arrangement>,
  Probe<Oddity[], typeof import("./probes/oddities.js").oddities>,
  Probe<ShellPane[], typeof import("./probes/shell.js").shellPanes>,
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

/** The target of a link within the page, which comes to rest with a bar in front of its first words. */
export type Anchor = {
  element: Element;
  fragment: string;
  bar: Element;
  /** The pane that scrolls, or the root. */
  scroller: Element;
  /** From the top of the port to the bottom of the lowest bar. */
  bar_bottom: number;
  /** From the top of the words to there. */
  depth: number;
  text_height: number;
  /** A `:target` rule gives it another size or place. */
  moves_as_target: boolean;
};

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
  /** For a control whose name lacks its text: that text, and the name. */
  label_and_name: [string, string] | null;
};

/** What ends the view: the screen or the page, a box that hides its overflow, or one that scrolls. Past a stuck one's edge of the screen, content shows only once the page is scrolled to its end. */
export type Barrier = "screen" | "stuck" | "hider" | "scroller";

/** What takes a control's clicks. */
export type Blocker = {
  kind: "ancestor";
  is_busy: boolean;
} | {
  kind: "clear";
  is_scrim: boolean;
} | {
  kind: "painted";
  layers: Layers;
};

export type Branch = {
  element: Element;
  /** Its first ones. */
  words: string;
  is_absolute: boolean;
  width: number;
  /** The number in its top left radius, in pixels or percent. */
  corner_radius: number;
};

/** The lines of a narrow block, or of one that may break anywhere. */
export type BrokenWords = {
  element: Element;
  /** The table that it is in. */
  table: Element | null;
  /** The words of letters alone that lie on several lines, each as its parts. */
  broken: string[][];
  words: number;
  lines: number;
  /** The width of its longest line. */
  measure: number;
  font_px: number;
  /** It has `hyphens: auto`. */
  is_hyphenated: boolean;
  /** It is code, or set in a monospace font. */
  is_code: boolean;
  /** It has letters of a script that may break anywhere. */
  has_unspaced_script: boolean;
  /** Its own `width`, if that is a length. */
  given_width: number | null;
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

/** A bar with no background, whose words meet those that scroll past behind it. */
export type ClearBar = {
  bar: Element;
  text: Element;
  /** Of what the two lines share. */
  width: number;
};

export type Clipper = {
  height: number;
  /** Zero for `normal`. */
  line_height: number;
  /** The shorter side of its content box. */
  room: number;
  /** A script has scrolled it. */
  is_scrolled: boolean;
  /** It has a mask, or a layer whose gradient ends in a clear colour. */
  has_fade: boolean;
  /** Its `transition-property`, if that has a duration. */
  transitions: string;
  /** Its button or its markup says that it is open, and no script has written its height. */
  is_open?: boolean;
  /** Its own and its nearest ancestors'. */
  labels: Labels;
  /** The names of its absolutely placed children and next sibling. */
  overlay_names: string[];
};

/** Where the text in one box meets a sibling box or its text, or its own. */
export type Collision = {
  /** The largest that a hit test has confirmed, those of text with text first. */
  contacts: Contact[];
  /** Each element that is a party to one of them. */
  elements: Element[];
};

/** The ancestor that takes the screen's place for a fixed box. */
export type Confinement = {
  ancestor: Element;
  /** The one that makes it so, such as `backdrop-filter`. */
  property: string;
  height: number;
  screen_height: number;
  /** How far from the screen's is the ancestor's bottom or middle, where the box goes by that. */
  drift: number;
  /** How much of the content has no room in it. */
  spill: number;
  clips: boolean;
};

export type Contact = {
  text: Party;
  partner: Party;
  width: number;
  height: number;
  /** The height of the smaller glyphs involved. */
  glyph_height: number;
  in_one_control: boolean;
  has_same_words: boolean;
  /** How far apart their top left corners are, on the axis where that is more. */
  offset: number;
  /** With the partner on the text. */
  layers: Layers;
  /** With the text on the partner. None where the partner is no text, but an opaque box in front. */
  reverse_layers: Layers | null;
};

export type ContentKind = "text" | "field" | "wordless_control" | "embed" | "player" | "picture";

export type ContentStyle = {
  is_inert: boolean;
  aria_hidden: boolean;
  /** With that of its ancestors. */
  opacity: number;
  font_px: number;
  is_slanted: boolean;
  is_right_to_left: boolean;
  text_indent: number;
  has_border: boolean;
};

/** Controls that no hit test reached at any scroll position, and what was hit in their place. */
export type Cover = {
  cover: Element;
  /** It paints nothing, nor does anything in it. */
  invisible: boolean;
  controls: CoveredControl[];
};

export type CoveredControl = {
  control: Element;
  blocker: Blocker;
};

/** One element's content beyond one edge. *The boxes between* are its own and its ancestors' inside the clipping box. */
export type Crossing = {
  /** An index into the cut's edges. */
  edge: number;
  content: Element;
  /** The outermost box that crosses the edge with the content. */
  carrier: Element;
  kind: ContentKind;
  /** Along the axis that is cut. Zero for text. */
  size: number;
  px: number;
  /** None of the content shows. */
  whole: boolean;
  truncation: Truncation | null;
  style: ContentStyle;
  /** One of the boxes between moves for ever, or the clipping box is a marquee. */
  is_moving: boolean;
  /** One of the boxes between is a table. */
  in_table: boolean;
  /** It is before the start because a box centres, or a scroller aligns to its end, what does not fit. */
  is_aligned_out?: boolean;
  /** Of the boxes between. */
  labels: Labels;
  /** The number of the outermost box between. */
  branch: number | null;
  series_item: SeriesItem | null;
  /** The boxes between that are moved or placed. Listed only where none of the content shows. */
  displacements: Displacement[];
};

/** The rules' word lists, as regular expressions. A probe leaves out what has none of them, and the rule decides. */
export type Cues = {
  /** What programs print by mistake. Only this one is case-sensitive. */
  leak: string;
  /** What drafts are filled with. */
  filler: string;
  /** What a link says that tells nothing. */
  generic_link: string;
  /** What a control says that moves a strip sideways. */
  pager: string;
  /** What a control says that unfolds a box. */
  revealer: string;
  /** The ids and classes of carousels, their arrows, and drawn scrollbars. */
  name: string;
};

/** All that one box cuts off, or that one box carries past the edge of the page. */
export type Cut = {
  edges: Edge[];
  crossings: Crossing[];
};

export type Displacement = {
  /** Along the axis that is cut. */
  size: number;
  /** On the side that is cut. */
  margin: number;
  /** How far a transform moves it towards that side. None where a `calc()` does not tell. */
  shift: number | null;
  is_scaled_or_turned: boolean;
  inset: Inset | null;
};

/** One side of a clipping box, of the viewport for what is fixed, or of the page. */
export type Edge = {
  /** The clipping box, the fixed box, or the root. */
  owner: Element;
  side: Side;
  /** It is the left or right edge of the page, or of a wrapper around all of the page. */
  at_page_edge: boolean;
  /** The clipping box's padding box, or else the viewport. */
  stage: Extent;
  clipper: Clipper | null;
  /** The owner has `aria-expanded="false"`. */
  is_collapsed: boolean;
  /** Whether the control that names the owner as its target is expanded, if there is one. */
  opener_is_expanded: boolean | null;
  /** Those in and beside the owner that have a cue, and those beside it that are collapsed. */
  controls: NearControl[];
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
  /** It is collapsed, and all says that a script renders the panel when it opens. */
  is_deferred: boolean;
};

/** What any script on the page can read. Values stay in the page. */
export type Exposure = {
  stored: StoredKey[];
  cookies: string[];
};

/** A size, along the axis that is cut and across it. */
export type Extent = {
  along: number;
  across: number;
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

/** A picture is stretched or cropped to its box, where a drawing is scaled to fit it. */
export type Figure = "picture" | "drawing" | "control" | "drawn_box";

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

export type IdleContainer = {
  element: Element;
  height: number;
  /** It has a `max-height`, and would scroll with more content. */
  is_capped: boolean;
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

/** A box that is out of the flow, or relative with an offset. */
export type Inset = {
  is_fixed: boolean;
  is_partly_shown: boolean;
  has_transition: boolean;
  has_opener: boolean;
  /** Between the edge and the box. */
  gap: number;
  /** Past a right edge: its `left` in widths of the viewport, if that is declared in pixels. */
  left_in_viewports: number | null;
};

/** What the markup calls some boxes. */
export type Labels = {
  names: string[];
  role_descriptions: string[];
};

/** One box on another. Their *branches* are the two sibling boxes that hold them, and a *side* is a box with its ancestors up to its branch. */
export type Layers = {
  /** The lower branch. */
  under: Rect;
  /** The upper branch. */
  over: Rect;
  viewport_height: number;
  /** The upper side has a dialog, a menu, or a banner that can be dismissed. */
  has_popup: boolean;
  /** The upper box shows no content, and lies beside an open dialog or menu. */
  is_empty_scrim: boolean;
  /** The branches' parent has `aria-busy`. */
  is_busy: boolean;
  /** A box on either side moves for ever. */
  is_moving: boolean;
  /** The upper side has an opaque fill, or a picture. */
  is_solid: boolean;
  /** The upper branch's `transition-property`, if that has a duration. */
  over_transitions: string;
  /** The upper branch is fixed, and the lower one is not. */
  over_is_fixed: boolean;
  under_is_out_of_flow: boolean;
  /** The control that names the lower branch as its target has `aria-expanded="false"`. */
  under_is_collapsed: boolean;
};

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

/** Text, or a control that has none. */
export type LostPart = {
  content: Element;
  is_text: boolean;
  /** How far it reaches past the edge, and its size along that axis. */
  px: number;
  size: number;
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

export type NearControl = {
  words: string;
  names: string;
  /** It is in the edge's owner. */
  is_inside: boolean;
  /** It comes after the owner's start tag. */
  follows: boolean;
  /** The number of the owner's child that it is, or is in. */
  branch: number | null;
  is_out_of_flow: boolean;
  /** It has `aria-controls`. */
  has_target: boolean;
  /** It has `aria-expanded="false"`, and no `aria-haspopup`. */
  is_collapsed: boolean;
  /** How far it is above or below the owner. */
  gap: number;
  /** How far its bottom is below the owner's. */
  overhang: number;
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
  /** It fits until the page's scrollbar takes room, as a classic one does. */
  by_scrollbar: boolean;
};

/** A floating layer of which a part cannot be brought into view, or which is fixed to an ancestor. */
export type Overlay = {
  /** The box that a person takes for it. */
  element: Element;
  /** The one that floats, which may be a wrapper around that. */
  layer: Element;
  kind: OverlayKind;
  /** Exploring has just brought it up. */
  was_opened: boolean;
  /** The nodes in it. */
  parts: number[];
  shortfalls: Shortfall[];
  confinement: Confinement | null;
};

/** What its markup says that it is. A panel is fixed, and says nothing. */
export type OverlayKind = "dialog" | "menu" | "panel";

export type Party = {
  handle: Handle;
  /** The element itself, or a wrapper with an id that holds only its text. */
  named: Element;
  /** Its line is inside its block. */
  stays_in_block: boolean;
  font_px: number;
  /** Of its letters, with the opacity of its ancestors. */
  alpha: number;
  aria_hidden: boolean;
  is_blurred: boolean;
  is_slanted: boolean;
  /** A box on its side is placed absolutely. */
  is_placed: boolean;
  branch: Branch;
};

/** Content that is in front of a fixed or sticky bar while it scrolls past. */
export type Pass = {
  bar: Element;
  /** The box whose `z-index` counts for the bar: itself, or a stacking context around it. */
  bar_layer: Element;
  bar_level: number | null;
  bar_height: number;
  bar_has_controls: boolean;
  /** The box whose `z-index` counts for the content. */
  element: Element;
  level: number | null;
  /** Of what it covers. */
  width: number;
  /** It is opaque, as wide as the bar and as tall as the port. */
  is_sheet: boolean;
};

/** The one argument of every probe. */
export type ProbeSettings = {
  min_text_px: number;
  min_target_px: number;
  /** Whether the WCAG level is AAA. */
  aaa: boolean;
  /** With none, axe-core runs its usual rules. */
  axe_tags: string[];
  /** How many blocks of text are looked at for collisions, if not all. */
  max_overlap_texts: number | null;
  /** The widths on either side, if this one is in a narrow range between two media queries. */
  between: [number, number] | null;
  cues: Cues;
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

/** What a row is made of. A property of its items is one that most of them have. */
export type RowMake = {
  /** The ids, classes and labels of the row, its parent and its last item. */
  names: string;
  /** The alternative text and the file name of the last item's image. */
  image_names: string;
  /** It is in a `nav`, a `header`, a menu bar or a list of tabs. */
  is_navigation: boolean;
  /** Its items are words in a sentence, or have commas between them. */
  is_prose: boolean;
  has_words: boolean;
  has_pictures: boolean;
  /** They have a background or a border. */
  is_boxed: boolean;
  is_of_one_size: boolean;
  /** Of its last item. */
  item_height: number;
  /** Its `row-gap` and `column-gap`. */
  gaps: [number, number];
  /** The margins above and below its last item. */
  margins: number;
};

/** The outermost box between that is one of several of a size, lined up along the axis that is cut. */
export type SeriesItem = {
  size: Extent;
  /** The stage holds all of its box. */
  is_on_stage: boolean;
  /** It is transformed, or a box between it and the clipping box is. */
  is_transformed: boolean;
  /** Each `transition-property` of the boxes between it and the clipping box. */
  track_transitions: string;
};

export type SheetUse = {
  url: string | null;
  rules: number;
  unused: number;
  examples: string[];
};

/** The pane that scrolls in the page's stead, in a page that scrolls too. */
export type ShellPane = {
  element: Element;
  top: number;
  height: number;
  viewport_height: number;
  /** How far the page scrolls. */
  page_range: number;
};

/** What lies past one edge, however all is scrolled. */
export type Shortfall = {
  /** The box that cuts, or else the one that floats. */
  owner: Element;
  barrier: Barrier;
  side: Side;
  /** The most that is lost. */
  px: number;
  /** The share of the screen that the overlay takes, along that axis. */
  span: number;
  /** It rests against that edge of the screen, and its own offset or transform takes it past. */
  is_parked: boolean;
  lost: LostPart[];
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
  /** The pseudo-element that the text is in, if any. */
  pseudo: string | null;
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

/** A box without words that is smaller than it was told to be. Sizes are of its border box. */
export type Squeeze = {
  element: Element;
  /** The pseudo-element of it that is meant. */
  pseudo: string | null;
  /** The flex item or the table cell that gives way: itself, or a wrapper that holds nothing else. */
  item: Element;
  /** The images in it. */
  images: Element[];
  figure: Figure;
  /** It is its height that gives way. */
  is_upright: boolean;
  given: number;
  shown: number;
  /** Its size the other way, as it was given. */
  across: number;
  /** It shrinks the other way too. */
  keeps_shape: boolean;
  is_round: boolean;
  /** Its `min-width` or `min-height`. */
  least: number;
  /** What shares the item's row: a text counts as one. */
  rivals: number;
  /** Those of them that are items like itself. */
  peers: number;
  /** The padding at both ends of the row. */
  padding: number;
};

/** A place in a served script or document. Lines and columns count from 1. */
export type StackFrame = {
  function: string;
  url: string;
  line: number;
  column: number;
};

/** A box with `position: sticky`, in something that scrolls down. */
export type Sticky = {
  element: Element;
  /** Its containing block, which it cannot leave. */
  block: Element;
  /** It has a `top` or a `bottom`. */
  has_inset: boolean;
  /** How far it went past the edge of the port when that was scrolled. 0 if nothing suggested that it would. */
  slip: number;
  port_height: number;
  height: number;
  /** With its padding. */
  content_height: number;
  /** Its width as a share of the port's. */
  width_share: number;
  /** How far below the start of all that scrolls it lies. */
  offset: number;
  /** How far it could move in its block. */
  travel: number;
  /** How far the content of its block runs past that. */
  spill: number;
  /** It is an item of a row, and as tall as that. */
  is_stretched: boolean;
  /** How far down a column beside its block goes on. */
  column_beside: number;
  /** Its scroll container, if that has next to nothing to scroll. */
  idle_container: IdleContainer | null;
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
  /** These and their lines have no spare room: an index has ten thousand targets at each viewport. */
  neighbours: Neighbour[];
};

export type Theme = {
  has_dark_mode: boolean;
  /** The root's colour variables that no rule for dark mode sets, with their values. */
  unthemed: [string, string][];
};

/** Text that is cut where no range can show it. */
export type TightText = {
  element: Element;
  pseudo: string | null;
  /** The box whose edge cuts it, or the icon that lies on the words of a field. */
  clipper: Element;
  kind: Tightness;
  text: string;
  side: Side;
  px: number;
  /** How much there is along the axis that is cut. */
  room: number;
  font_px: number;
  /** An ellipsis is drawn at the cut. */
  has_ellipsis: boolean;
  /** The clipping box hides whole lines too, with no line clamp. */
  hides_more: boolean;
  /** It is faint, slanted, moving, faded out or inert. */
  is_decoration: boolean;
  /** The clipping box's `transition-property`, if that has a duration. */
  transitions: string;
};

/** What is too tight: a line for its letters, a field for its words, a list box for its rows, or a box for the text of a pseudo-element. */
export type Tightness = "letters" | "choice" | "placeholder" | "label" | "covered" | "rows" | "generated";

/** What is drawn where text is cut. */
export type Truncation = "ellipsis" | "line_clamp";

/** A row whose last item is alone on a second line. */
export type Wrap = {
  row: Element;
  item: Element;
  items_above: number;
  fills_line: boolean;
  follows_field: boolean;
  make?: RowMake;
};
