//! Signs that a row is meant to wrap.

use std::sync::LazyLock;

use pageglass_model::artifact::{RowMake, Wrap};
use regex::Regex;

use crate::pattern;

/// Taller items are cards or photographs, unless they are called logos.
const MAX_ITEM_PX: f64 = 90.0;
const MIN_THUMBNAIL_PX: f64 = 64.0;

static COLLECTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)(\b|_)(tags?|taglist|chips?|keywords|topics|filters|swatch(es)?|gallery|thumb(nail)?s?|photos?|breadcrumbs?)(\b|_)",
    )
});
static EMBLEMS: LazyLock<Regex> =
    LazyLock::new(|| pattern("(?i)logo|icon|social|partner|sponsor|brand|client|customer"));
static MENU: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)nav|menu|social|logo|(\b|_)tabs(\b|_)"));

pub fn is_meant_to_wrap(Wrap { make, follows_field, .. }: &Wrap) -> bool {
    let &RowMake { gaps: [row_gap, column_gap], item_height, .. } = make;
    // Whoever gives the lines a gap of their own has thought of a second line.
    if make.is_prose || COLLECTION.is_match(&make.names) || (row_gap > 0.0 && row_gap != column_gap) {
        return true;
    }
    let has_emblems = EMBLEMS.is_match(&make.names) || EMBLEMS.is_match(&make.image_names);
    match () {
        () if *follows_field => false,
        () if !make.has_words => {
            let is_gallery = make.is_of_one_size && item_height >= MIN_THUMBNAIL_PX;
            !has_emblems && (is_gallery || item_height > MAX_ITEM_PX)
        }
        () if item_height > MAX_ITEM_PX => true,
        () if make.is_navigation || MENU.is_match(&make.names) => false,
        // Small cards and legends, and chips or buttons with room kept between their lines.
        () => row_gap > 0.0 || make.has_pictures || (make.is_boxed && make.margins > 0.0),
    }
}
