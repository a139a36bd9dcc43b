//! The rules' word lists, as the patterns by which page scripts narrow their candidates.

use std::sync::LazyLock;

use pageglass_model::probe::Cues;

use crate::accessibility::link_text_generic;
use crate::content::{null_rendered, unfinished};
use crate::layout::intent::words;

pub static CUES: LazyLock<Cues> = LazyLock::new(|| Cues {
    leak: null_rendered::cue(),
    filler: unfinished::cue(),
    generic_link: link_text_generic::PHRASES.to_owned(),
    pager: words::PAGER.to_owned(),
    revealer: [words::REVEALER, words::MENU_TOGGLE].join("|"),
    name: [words::SLIDES_NAME, words::PAGER_NAME, words::SCROLLBAR_NAME].join("|"),
});
