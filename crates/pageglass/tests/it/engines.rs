//! What must work the same in Firefox and WebKit. They start slowly, so each test does much with one browser.

mod audits;
mod together;
mod verbs;

use crate::{lifetime, lockdown, rule_pages, unseen};

macro_rules! in_engines {
    ($($engine:ident),+) => {
        $(mod $engine {
            use super::*;

            const ENGINE: &str = stringify!($engine);

            #[test]
            fn the_layout_pages_get_their_verdicts() {
                rule_pages::check_in(ENGINE, rule_pages::OF_LAYOUT);
            }

            #[test]
            fn the_accessibility_pages_get_their_verdicts() {
                rule_pages::check_in(ENGINE, rule_pages::OF_ACCESSIBILITY);
            }

            #[test]
            fn a_fault_has_its_widths_its_line_and_a_recheck_and_a_page_has_a_baseline() {
                audits::find_mend_and_compare(ENGINE);
            }

            #[test]
            fn errors_and_failed_loads_are_told_and_what_cannot_be_checked_is_listed() {
                audits::hear_of_failures(ENGINE);
            }

            #[test]
            fn closed_roots_any_form_and_a_shells_pane_are_seen_with_a_mouse() {
                unseen::components::see_all(ENGINE);
                unseen::shells::picture_below_the_fold(ENGINE);
            }

            #[test]
            fn the_everyday_verbs_and_a_flow_work() {
                verbs::drive(ENGINE);
            }

            #[test]
            fn nothing_gets_out_under_lockdown() {
                lockdown::assert_nothing_gets_out(&["--engine", ENGINE]);
            }

            #[test]
            fn after_sigkill_the_browser_dies_and_the_next_run_cleans_up() {
                lifetime::assert_sigkill_leaves_nothing_of(ENGINE);
            }
        })+
    };
}

in_engines!(firefox, webkit);
