//! What to add where only the page's author knows the words: the one usual way, and no words of ours.

use pageglass_model::Finding;
use pageglass_model::artifact::AxeViolation;

const KEY: &str = "add";

impl crate::Hit {
    pub(crate) fn mended_by_adding(self, what: impl Into<Option<String>>) -> Self {
        match what.into() {
            Some(what) => self.data(KEY, what),
            None => self,
        }
    }
}

/// What its element needs, if that is words.
pub fn to_add(finding: &Finding) -> Option<&str> {
    finding.data.get(KEY)?.as_str()
}

/// Its source line has another tag than the element's, such as `<IconButton>`.
pub fn add_through(finding: &mut Finding, component: &str) {
    let named = to_add(finding).filter(|what| !what.contains("<head>")).and_then(|what| {
        let (before, rest) = what.split_once("the <")?;
        let (tag, after) = rest.split_once('>')?;
        Some(format!("{before}the <{tag}> of <{component}>{after}"))
    });
    finding.data.extend(named.map(|what| (KEY.into(), what.into())));
}

pub(crate) fn alt_text(tag: &str) -> String {
    format!("alt=\"…\" on the <{tag}>, saying what it shows, or alt=\"\" if it is decoration")
}

pub(crate) fn title() -> String {
    "a <title> in the <head>, naming the page".into()
}

pub(crate) fn for_axe(AxeViolation { axe_id, tag, .. }: &AxeViolation) -> Option<String> {
    let (attribute, purpose) = match axe_id.as_str() {
        "label" | "select-name" | "label-title-only" => {
            return Some(format!(
                "a <label> for the <{tag}>, or aria-label=\"…\" on it, saying what it asks for"
            ));
        }
        "empty-heading" | "empty-table-header" | "summary-name" | "aria-tooltip-name" => {
            return Some(format!("text in the <{tag}>"));
        }
        "document-title" => return Some(title()),
        "html-has-lang" => ("lang", "with the code of the page's language"),
        "button-name" | "aria-command-name" => ("aria-label", "saying what it does"),
        "input-button-name" => ("value", "saying what it does"),
        "input-image-alt" => ("alt", "saying what it does"),
        "link-name" => ("aria-label", "saying where it leads"),
        "area-alt" => ("alt", "saying where it leads"),
        "aria-input-field-name" | "aria-toggle-field-name" => ("aria-label", "saying what it asks for"),
        "svg-img-alt" | "role-img-alt" | "object-alt" => ("aria-label", "saying what it shows"),
        "aria-meter-name" | "aria-progressbar-name" => ("aria-label", "saying what it measures"),
        "frame-title" => ("title", "saying what it holds"),
        "aria-dialog-name" | "aria-tab-name" | "aria-treeitem-name" | "landmark-unique" => {
            ("aria-label", "saying what it holds")
        }
        _ => return None,
    };
    Some(format!("{attribute}=\"…\" on the <{tag}>, {purpose}"))
}
