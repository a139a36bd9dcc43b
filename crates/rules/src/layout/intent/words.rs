//! What carousels, scrollbars and the controls that bring more into view are called.
//! Page scripts get these patterns too, so they use only what both regex dialects have.

use std::sync::LazyLock;

use regex::Regex;

use crate::pattern;

pub const SLIDES_NAME: &str =
    "carousel|slider|slideshow|swiper|slick|splide|glide|flickity|embla|marquee|ticker";
pub const SCROLLBAR_NAME: &str = "scroll.*(bar|rail|thumb|track)|rail-[xy]";
pub const PAGER: &str = r"^[‹›«»<>←→❮❯]$|\b(next|prev|previous|scroll (left|right)|slide \d+)\b";
pub const PAGER_NAME: &str = r"(\b|_)(next|prev|previous|dots?)(\b|_)";
pub const REVEALER: &str = concat!(
    r"\b(read|show|see|view|load|learn) (the )?(\d+ )?(more|all|full|rest|whole|details)\b",
    r"|^\W*(\d+ )?more\W*$",
    r"|^(expand|continue reading|keep reading|mehr|weiterlesen)\b",
    r"|^(voir|lire|afficher|ver|leer) (plus|la suite|más)",
    r"|^(…|\.\.\.|\+\d*)$",
);
pub const MENU_TOGGLE: &str = "^(☰|((open|toggle|show|main) )*(menu|navigation))$";
const SLIDES_ROLE: &str = "carousel|slide";

/// In a script, only ASCII letters make a word. The rule must accept all that the script lets through for it.
fn as_in_scripts(source: &str) -> Regex {
    pattern(&format!("(?i){}", source.replace(r"\b", r"(?-u:\b)").replace(r"\W", "[[:^word:]]")))
}

macro_rules! matchers {
    ($($name:ident: $source:ident,)+) => {$(
        pub(super) fn $name(text: &str) -> bool {
            static PATTERN: LazyLock<Regex> = LazyLock::new(|| as_in_scripts($source));
            PATTERN.is_match(text)
        }
    )+};
}

matchers! {
    names_slides: SLIDES_NAME,
    describes_slides: SLIDES_ROLE,
    names_scrollbar: SCROLLBAR_NAME,
    turns_page: PAGER,
    names_pager: PAGER_NAME,
    reveals: REVEALER,
    opens_menu: MENU_TOGGLE,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_reveals_by_a_whole_phrase() {
        for label in ["Show more", "View all 12", "+3", "…", "3 more", "Weiterlesen", "更多 more"] {
            assert!(reveals(label), "{label}");
        }
        for label in ["More coffee", "Showroom", "Overview", "Order"] {
            assert!(!reveals(label), "{label}");
        }
    }

    #[test]
    fn a_pager_is_an_arrow_or_a_whole_word() {
        assert!(["›", "Next slide", "Go to slide 3", "次へnext"].into_iter().all(turns_page));
        assert!(!["Preview", "Home › Shop"].into_iter().any(turns_page));
        assert!(names_pager("strip__next") && !names_pager("nextcloud"));
    }
}
