//! When the page arrives, paints and answers.

use pageglass_model::artifact::{LongTask, SlowInput};
use pageglass_model::{Category, Need, Severity};

use crate::network::short_url;
use crate::particulars::without_particulars;
use crate::{Docs, Evidence, Hit, Limits, Rule};

const USUAL_TTFB_MS: [f64; 2] = [800.0, 1800.0];
const USUAL_FCP_MS: [f64; 2] = [1800.0, 3000.0];
const USUAL_TTI_MS: [f64; 2] = [3500.0, 7300.0];
const USUAL_INP_MS: [f64; 2] = [200.0, 500.0];
const USUAL_LONG_TASK_MS: f64 = 50.0;
const USUAL_LONG_TASK_WARNING_MS: f64 = 250.0;

const TIMINGS: Rule = Rule { category: Category::Performance, needs: &[Need::Vitals], ..Rule::USUAL };

pub static TTFB: Rule = Rule {
    name: "perf_ttfb",
    rises_to: Some(Severity::Critical),
    docs: Docs {
        summary: "The document's first byte comes after 800 ms (warning) or 1,800 ms (critical).",
        why: "Nothing else can start until then. A dev server that compiles on the first request is slow once: audit it again.",
        silent: "Slow assets and calls.",
        bad: "<!-- rendered after a 2 s query -->",
        good: "<!-- served from a cache -->",
    },
    check: |Evidence { capture, settings, .. }| {
        let own = [settings.thresholds.ttfb_ms, settings.thresholds.ttfb_critical_ms];
        late(
            capture.vitals.value().map(|vitals| vitals.ttfb_ms),
            Limits::of(own, USUAL_TTFB_MS),
            "the first byte comes",
        )
    },
    ..TIMINGS
};

pub static FCP: Rule = Rule {
    name: "perf_fcp",
    rises_to: Some(Severity::Critical),
    docs: Docs {
        summary: "The first text or image is painted after 1,800 ms (warning) or 3,000 ms (critical).",
        why: "The screen is blank until then. `trace` names what held it up.",
        silent: "Pages that paint a frame early and fill it later.",
        bad: "<script src=\"/slow.js\"></script><h1>Plans</h1>",
        good: "<script src=\"/slow.js\" defer></script><h1>Plans</h1>",
    },
    check: |Evidence { capture, settings, .. }| {
        let own = [settings.thresholds.fcp_ms, settings.thresholds.fcp_critical_ms];
        late(
            capture.vitals.value().and_then(|vitals| vitals.fcp_ms),
            Limits::of(own, USUAL_FCP_MS),
            "the first content is painted",
        )
    },
    ..TIMINGS
};

pub static TTI: Rule = Rule {
    name: "perf_tti",
    rises_to: Some(Severity::Critical),
    docs: Docs {
        summary: "The document becomes interactive after 3,500 ms (warning) or 7,300 ms (critical).",
        why: "That is `domInteractive`: the parser has reached the end, past every blocking script.",
        silent: "Async and deferred scripts, and slow images.",
        bad: "<script src=\"/slow.js\"></script><button>Pay</button>",
        good: "<script src=\"/slow.js\" async></script><button>Pay</button>",
    },
    check: |Evidence { capture, settings, .. }| {
        let own = [settings.thresholds.tti_ms, settings.thresholds.tti_critical_ms];
        let time = capture.vitals.value().and_then(|vitals| vitals.interactive_ms);
        late(time, Limits::of(own, USUAL_TTI_MS), "the document becomes interactive")
    },
    ..TIMINGS
};

pub static INP: Rule = Rule {
    name: "perf_inp",
    rises_to: Some(Severity::Critical),
    needs: &[Need::Inputs],
    docs: Docs {
        summary: "A click or a key press takes 200 ms (warning) or 500 ms (critical) to show.",
        why: "The page feels stuck. Only a live audit or a configured state has input to measure; `trace` measures it too.",
        silent: "Pages that nobody has touched, and time that pageglass itself took.",
        bad: "<button onclick=\"sortAllRows()\">Sort</button>",
        good: "<button onclick=\"showSpinner(); setTimeout(sortAllRows, 20)\">Sort</button>",
    },
    check: |Evidence { capture, settings, .. }| {
        let limits =
            Limits::of([settings.thresholds.inp_ms, settings.thresholds.inp_critical_ms], USUAL_INP_MS);
        let hit = |SlowInput { event, element, duration_ms, handlers_ms }: &SlowInput| {
            let (time, target) =
                (duration_ms.round(), element.as_ref().map_or("the page", |element| &element.label));
            let hit = Hit::about("page", format!("a {event} on {target} takes {time} ms to show"))
                .at(element.as_ref());
            limits.judge(time, "ms", hit.timed().data("handlers_ms", handlers_ms.round()))
        };
        let slowest =
            capture.inputs.items().iter().max_by(|one, two| one.duration_ms.total_cmp(&two.duration_ms));
        slowest.and_then(hit).into_iter().collect()
    },
    ..TIMINGS
};

pub static LONG_TASK: Rule = Rule {
    name: "long_task",
    severity: Severity::Info,
    rises_to: Some(Severity::Warning),
    needs: &[Need::LongTasks],
    docs: Docs {
        summary: "A script runs for 50 ms (info) or 250 ms (warning) without a break during the load.",
        why: "No input is answered meanwhile. One script and function is one finding, with its longest run.",
        silent: "Work that is split up or done in a worker, and pageglass's own scripts.",
        bad: "<script>rows.forEach(index)</script>",
        good: "<script type=\"module\">for (const row of rows) { index(row); await scheduler.yield() }</script>",
    },
    check: |Evidence { capture, settings, .. }| {
        let (from, grave) = (
            settings.thresholds.long_task_ms.unwrap_or(USUAL_LONG_TASK_MS),
            settings.thresholds.long_task_warning_ms.unwrap_or(USUAL_LONG_TASK_WARNING_MS),
        );
        let hit = |task: &LongTask| {
            let (time, script) = (task.duration_ms.round(), short_url(&task.url, capture));
            let name =
                if task.function.is_empty() { script } else { format!("{} in {script}", task.function) };
            Hit::about(without_particulars(&name), format!("{name} runs for {time} ms without a break"))
                .severity(if time >= grave { Severity::Warning } else { Severity::Info })
                .expected(format!("tasks under {from} ms"))
                .metric(time, from, "ms")
                .stack(task.place.as_slice())
                .timed()
                .data("duration", time)
                .data("start_time", task.at_ms.round())
                .data("invoker", task.invoker.as_str())
        };
        capture.long_tasks.items().iter().filter(|task| task.duration_ms >= from).map(hit).collect()
    },
    ..TIMINGS
};

fn late(time: Option<f64>, limits: Limits, what: &str) -> Vec<Hit> {
    let hit =
        |time: f64| limits.judge(time, "ms", Hit::about("page", format!("{what} after {time} ms")).timed());
    time.map(f64::round).and_then(hit).into_iter().collect()
}

#[cfg(test)]
mod tests {
    use pageglass_model::artifact::Vitals;
    use pageglass_model::{Artifact, Capture};

    use super::*;
    use crate::testing::{capture_at, hits};

    #[test]
    fn each_timing_has_its_own_limits_and_an_unmeasured_one_is_silent() {
        let severity = |rule, time: Option<f64>| {
            let vitals = Vitals {
                ttfb_ms: time.unwrap_or(0.0),
                fcp_ms: time,
                interactive_ms: time,
                ..Vitals::default()
            };
            hits(rule, &Capture { vitals: Artifact::Present(vitals), ..capture_at(375) }).pop()?.severity
        };
        for (rule, warning, critical) in
            [(&TTFB, 800.0, 1800.0), (&FCP, 1800.0, 3000.0), (&TTI, 3500.0, 7300.0)]
        {
            let graded =
                [None, Some(warning - 1.0), Some(warning), Some(critical)].map(|time| severity(rule, time));
            assert_eq!(
                graded,
                [None, None, Some(Severity::Warning), Some(Severity::Critical)],
                "{}",
                rule.name
            );
        }
    }
}
