use pageglass_model::artifact::{ErrorOverlay, Paint};
use pageglass_model::{Category, Need, Severity};

use crate::{Docs, Evidence, Hit, Rule};

pub static RULE: Rule = Rule {
    name: "blank_page",
    category: Category::Runtime,
    severity: Severity::Critical,
    needs: &[Need::Paint],
    docs: Docs {
        summary: "The page paints nothing, or shows the error overlay of Vite, Next.js, webpack or Parcel.",
        why: "The app did not start, so every other check passes for want of anything to look at.",
        silent: "A page with any visible text, picture or control, however little.",
        bad: "<div id=\"root\"></div><script src=\"/broken.js\"></script>",
        good: "<div id=\"root\"><h1>Shop</h1></div>",
    },
    check,
    ..Rule::USUAL
};

fn check(Evidence { capture, .. }: &Evidence) -> Vec<Hit> {
    let message = match capture.paint.value() {
        Some(Paint { overlay: Some(ErrorOverlay { framework, text, .. }), .. }) => {
            format!("{framework} shows an error overlay: {text}")
        }
        Some(Paint { has_content: false, .. }) => "the page paints nothing".to_owned(),
        _ => return Vec::new(),
    };
    vec![Hit::about("page", message).expected("the page's own content").echo("page-has-heading-one", "")]
}
