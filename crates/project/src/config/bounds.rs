//! The values that flags and configs may give.

use pageglass_model::Failure;
use pageglass_model::device::MAX_WIDTH;
use pageglass_model::run::DEFAULT_STATE;

pub const MAX_JOBS: usize = 32;
const WIDTHS: std::ops::RangeInclusive<u32> = 100..=MAX_WIDTH;

pub fn check_width(width: u32) -> Result<(), Failure> {
    let hint = format!("Give a width from {} to {} px.", WIDTHS.start(), WIDTHS.end());
    WIDTHS
        .contains(&width)
        .then_some(())
        .ok_or_else(|| Failure::new(format!("{width} px is not a viewport width"), hint))
}

pub fn check_error_status(status: u16) -> Result<(), Failure> {
    let refuse = || Failure::new(format!("{status} is no error status"), "Give one from 400 to 599.");
    (400..=599).contains(&status).then_some(()).ok_or_else(refuse)
}

pub fn check_state_name(name: &str) -> Result<(), Failure> {
    let is_plain = |letter: char| letter.is_alphanumeric() || " _-.:/".contains(letter);
    let is_name =
        (1..=60).contains(&name.trim().len()) && name != DEFAULT_STATE && name.chars().all(is_plain);
    let hint = "Give up to 60 letters, digits and dashes, other than \"default\".";
    is_name.then_some(()).ok_or_else(|| Failure::new("that is no name for a state", hint))
}
