// What Rust can call by name. The probes are not listed here: `artifacts!` in the model names them.

import { conditions } from "./conditions/api.js";
import { settleResized } from "./conditions/frameless.js";
import { run, runBatch } from "./core/calls.js";
import { pageScroller } from "./core/clip.js";
import { enterClosedRoot } from "./core/closed-roots.js";
import { elementOf, setLowered, setPlace } from "./core/describe.js";
import { isBehindModal } from "./core/layering.js";
import { barsBelowPane, foldedPanes, foldPanes, hiddenHeight, unfoldPanes, wholeHeight } from "./core/panes.js";
import { beginSweepPass, forgetScenes, scene } from "./core/scene.js";
import { restoreScroll } from "./core/scroll.js";
import { drive } from "./drive/api.js";
import { elementWithUid } from "./drive/uids.js";
import { explore } from "./explore/api.js";
import { releaseElements, restoreCheckpoint, saveCheckpoint, undoAudit } from "./load/checkpoint.js";
import { serverFault } from "./load/faults.js";
import { revealLazyContent, scrollPageTo, scrollToStart } from "./load/lazy.js";
import { replicas } from "./load/likeness.js";
import {
  areInModals,
  awaitsConsent,
  bringModalsBack,
  disarmFocusTrap,
  keepModalsAside,
  setModalsAside,
} from "./load/modals.js";
import { placeholders } from "./load/placeholders.js";
import { profile, watchVitals } from "./load/profile.js";
import { followLinkTo, mayAnswerScrolling, scrollAsVisitor } from "./load/scrolling.js";
import { addAnimatedRoots, finishAnimations, hurryTimer, settle } from "./load/still.js";
import { longTasks } from "./load/timeline.js";
import { askPage } from "./load/turns.js";
import { vitals } from "./load/vitals.js";
import { concealedText, firstMalformed, isWithin, paintOver } from "./probes/concealed.js";
import { paint } from "./probes/content.js";
import { counterparts } from "./probes/design.js";
import {
  beginFocusWalk,
  closedPanel,
  endFocusWalk,
  focusOn,
  landing,
  leaveStop,
  rewindFocus,
  setStopFocused,
  showStop,
  trapAround,
} from "./probes/focus.js";
import { frames, scrollToFrame } from "./probes/frames.js";
import { freeze, placements, unfreeze } from "./probes/freeze.js";
import { identity } from "./probes/identity.js";
import { links, linksTo } from "./probes/links.js";
import { rememberOutline } from "./probes/oddities.js";
import { placesOf, presenceOf } from "./probes/presence.js";
import { coverSecretText } from "./probes/secret-text.js";
import { keptTokens, secrets } from "./probes/secrets.js";
import { describeSwatches } from "./probes/text-colors.js";
import {
  endUnevenText,
  paintStagedText,
  scrollToUnevenText,
  stageUnevenText,
  surveyText,
} from "./probes/text-pixels.js";
import { excerpts } from "./source/excerpt.js";
import { makersOf } from "./source/makers.js";
import { carriers } from "./styles/carriers.js";
import { traceChain } from "./styles/chain.js";
import { traceColors } from "./styles/colors.js";
import { styleCounts } from "./styles/counts.js";
import { digestStyles } from "./styles/digest.js";
import { applyEdits, cssOf, undoEdits, valueWithout } from "./styles/edits.js";
import { focusOnText } from "./styles/focus.js";
import { boundsOf, mayBeSizedByScript, tryEdits } from "./styles/movement.js";
import { outlineAround } from "./styles/outline.js";
import { mediaQueries, sheetQueries } from "./styles/queries.js";
import { copySheet } from "./styles/sheets.js";
import { exportSuspects, importSuspects, lastRules, originOf } from "./styles/suspects.js";
import { pageThemes, switchTheme } from "./styles/themes.js";
import { wearers } from "./styles/wearers.js";

/** @import { Place } from "./core/describe.js" */

/**
 * Starts a pass of measurements, which the probes called after it share.
 * @param {Place} place
 * @param {number | null} checkpoint Its number, if the page is to be put back after this audit.
 * @param {boolean} hidesModals Whether one that the page has opened since is put aside.
 */
function scan(place, checkpoint, hidesModals) {
  if (checkpoint) saveCheckpoint(checkpoint);
  setPlace(place);
  beginSweepPass();
  keepModalsAside(hidesModals);
  addAnimatedRoots(scene().roots);
  setLowered(barsBelowPane(), foldedPanes().map(hiddenHeight)[0] ?? 0);
  const isErrorPage = /^(chrome-error:|about:(neterror|blocked))/.test(document.documentURI);
  return {
    frames: frames(),
    truncated: scene().truncated,
    has_modal: scene().boxes.slice(0, 1).some(isBehindModal),
    is_error_page: isErrorPage,
  };
}

/**
 * A call that Rust gave up on still runs, and could scroll or freeze a page that was already put back.
 * @type {Set<Promise<unknown>>}
 */
const unfinishedCalls = new Set();

/** @type {<Result>(work: Result) => Promise<Awaited<Result>>} */
function tracked(work) {
  const call = Promise.resolve(work).finally(() => unfinishedCalls.delete(call));
  unfinishedCalls.add(call);
  return call;
}

/** After a change of media features, which starts transitions and leaves no trace in the DOM. */
function restyle() {
  finishAnimations();
  forgetScenes();
  return [];
}

function pageSize() {
  beginSweepPass();
  return { width: pageScroller().scrollWidth, height: wholeHeight() };
}

/** What a phone lays the page out in, before it zooms out. */
function layoutSize() {
  const { clientWidth: width, clientHeight: height } = pageScroller();
  const metas = [...document.querySelectorAll("meta[name=viewport i]")];
  return {
    width,
    height,
    names_width: metas.some((meta) => /width\s*=\s*\d/i.test(meta.getAttribute("content") ?? "")),
  };
}

/** In Arial, and in fonts made to match it, these letters are 3 em wide. */
function hasArialMetrics() {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d");
  if (canvas) canvas.font = "1000px Arial";
  return Math.abs((canvas?.measureText("Mimoe").width ?? 0) - 3000) < 4;
}

/** @type {Record<string, (...args: never[]) => unknown>} */
const FUNCTIONS = {
  ...carriers,
  ...conditions,
  ...excerpts,
  ...explore,
  ...replicas,
  ...wearers,
  applyEdits,
  areInModals,
  awaitsConsent,
  beginFocusWalk,
  boundsOf,
  bringModalsBack,
  closedPanel,
  concealedText,
  copySheet,
  counterparts,
  coverSecretText,
  cssOf,
  describeSwatches,
  digestStyles,
  disarmFocusTrap,
  documentUrl: () => performance.getEntriesByType("navigation")[0]?.name ?? document.URL,
  drive,
  endFocusWalk,
  endUnevenText,
  exportSuspects,
  firstMalformed,
  focusOn,
  focusOnText,
  foldPanes,
  followLinkTo,
  forgetScenes,
  freeze,
  hasArialMetrics,
  hurryTimer,
  identity,
  importSuspects,
  isReading: () => askPage("reading"),
  isWithin,
  isWorking: () => askPage("working"),
  landing,
  lastRules,
  leaveStop,
  links,
  linksTo,
  longTasks,
  makersOf,
  mayAnswerScrolling,
  mayBeSizedByScript,
  mediaQueries,
  notePoll: () => void askPage("polled"),
  originOf,
  outlineAround,
  layoutSize,
  pageSize,
  pageThemes,
  paint,
  paintOver,
  paintStagedText,
  placeholders,
  placements,
  placesOf,
  presenceOf,
  profile,
  releaseElements,
  rememberOutline,
  restoreCheckpoint,
  restoreScroll,
  restyle,
  revealLazyContent: (options) => tracked(revealLazyContent(options)),
  rewindFocus,
  scan,
  scrollAsVisitor,
  scrollPageTo,
  scrollToFrame,
  scrollToStart,
  scrollToUnevenText,
  secrets,
  keptTokens,
  serverFault,
  setModalsAside,
  setStopFocused,
  settle: (options) => tracked(settle(options)),
  settleResized: (options) => tracked(settleResized(options)),
  sheetQueries,
  showStop,
  stageUnevenText,
  styleCounts,
  surveyText,
  switchTheme,
  traceChain,
  traceColors,
  trapAround,
  tryEdits,
  undoAudit: () => Promise.allSettled(unfinishedCalls).then(undoAudit),
  undoEdits,
  unfoldPanes() {
    beginSweepPass();
    return unfoldPanes();
  },
  unfreeze,
  valueWithout,
  viewportSize: () => ({ width: innerWidth, height: innerHeight }),
  vitals,
  watchVitals,
};

globalThis.pageglassApi = {
  elementOf,
  elementWithUid,
  enterClosedRoot(root) {
    enterClosedRoot(root);
    forgetScenes();
  },
  call: (name, args) => run(() => FUNCTIONS[name](...args)),
  callEach(calls, shared) {
    const works = calls.map(async ({ script, name, args }) => {
      // The bundler includes every file that this can name.
      const functions = script ? await import(`./probes/${script}.js`) : FUNCTIONS;
      return () => functions[name](...(args ?? shared));
    });
    return tracked(Promise.all(works).then(runBatch));
  },
};
