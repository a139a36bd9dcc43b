use pageglass_model::artifact::ShellPane;
use pageglass_model::{Category, Need, Severity};

use super::{UP_TO, whole_px};
use crate::{Diagnosis, Docs, Evidence, Hit, Rule};

pub static RULE: Rule = Rule {
    name: "layout_double_scroll",
    category: Category::Layout,
    severity: Severity::Info,
    needs: &[Need::ShellPanes],
    diagnosis: Some(Diagnosis::DoubleScroll),
    docs: Docs {
        summary: "A pane as tall as the screen lies below a bar, so that both it and the page scroll.",
        why: "The visitor gets two scrollbars, and the end of the pane is out of sight until the page is scrolled too.",
        silent: "A pane that leaves room for the bar, and a page with a footer or more below the pane.",
        bad: "<header style=\"height: 56px\">…</header><main style=\"height: 100vh; overflow: auto\">…</main>",
        good: "<header style=\"height: 56px\">…</header><main style=\"height: calc(100vh - 56px); overflow: auto\">…</main>",
    },
    check,
    ..Rule::USUAL
};

const ROUNDING_PX: f64 = 2.0;

fn check(Evidence { capture, .. }: &Evidence) -> Vec<Hit> {
    let hit = |ShellPane { element, top, height, viewport_height, page_range }: &ShellPane| {
        let is_pushed_out =
            (height - viewport_height).abs() <= ROUNDING_PX && (page_range - top).abs() <= ROUNDING_PX;
        let px = whole_px(*page_range);
        is_pushed_out.then(|| {
            Hit::on(element, format!("scrolls, and the page around it does too, by {UP_TO}{px} px"))
                .expected("the pane ends where the screen does")
                .metric(px, 0.0, "px")
        })
    };
    capture.shell_panes.items().iter().filter_map(hit).collect()
}
