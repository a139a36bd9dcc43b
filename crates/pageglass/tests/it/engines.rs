//! What must work the same in Firefox and WebKit. They start slowly, so each test does much with one browser.

mod audits;
mod together;
mod verbs;

use crate::fixtures::Folder;
use crate::{lifetime, lockdown, rule_pages, unseen};

/// Boxes and painted pixels: what an engine can get wrong in the most ways.
const SAMPLED: [&str; 2] = ["layout_overflow", "contrast_low"];

macro_rules! in_engines {
    ($($engine:ident),+) => {
        $(mod $engine {
            use super::*;

            const ENGINE: &str = stringify!($engine);

            #[test]
            fn faults_failures_and_what_cannot_be_checked_are_told_and_a_form_is_sent() {
                let (mut pipe, mut folders) = (rule_pages::browser(ENGINE), Folder::all());
                folders.retain(|folder| SAMPLED.contains(&folder.name.as_str()));
                assert_eq!(folders.len(), SAMPLED.len());
                rule_pages::check_sample(ENGINE, &mut pipe, &folders);
                audits::hear_of_failures(ENGINE, &mut pipe);
                unseen::components::see_all(ENGINE, &mut pipe);
                verbs::fill_and_send(&mut pipe);
            }

            #[test]
            fn nothing_gets_out_under_lockdown() {
                lockdown::assert_nothing_gets_out(&["--engine", ENGINE]);
            }

            mod exhaustive {
                use super::*;

                mod every_page_gets_its_verdict {
                    use super::*;

                    rule_pages::in_thirds!(|folders: Vec<Folder>| rule_pages::check_all(ENGINE, &folders, false));
                }

                #[test]
                fn the_everyday_verbs_and_a_flow_work() {
                    verbs::drive(ENGINE);
                }

                #[test]
                fn after_sigkill_the_browser_dies_and_the_next_run_cleans_up() {
                    lifetime::assert_sigkill_leaves_nothing_of(ENGINE);
                }

                #[test]
                fn a_fault_has_its_widths_its_line_and_a_recheck_and_a_page_has_a_baseline() {
                    audits::find_mend_and_compare(ENGINE);
                }

                #[test]
                fn a_baseline_holds_what_is_below_the_panes_fold() {
                    unseen::shells::picture_below_the_fold(ENGINE);
                }
            }
        })+
    };
}

in_engines!(firefox, webkit);
