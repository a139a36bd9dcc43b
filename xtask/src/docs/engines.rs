//! The table of what each engine can do.

use pageglass_model::{Capability, EngineName};
use pageglass_rules::Selection;

fn rules_needing(capability: Capability) -> String {
    let rules = Selection::of(|rule| rule.needs.iter().any(|need| capability.needs().contains(need)));
    rules.rules().iter().map(|rule| format!("`{}`", rule.name)).collect::<Vec<_>>().join(", ")
}

pub fn page() -> String {
    let row = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let of_engines =
        |cell: &dyn Fn(EngineName) -> String| EngineName::ALL.iter().copied().map(cell).collect();
    let line =
        |first: &str, cells: Vec<String>, last: String| row([vec![first.into()], cells, vec![last]].concat());
    let mut page = String::from(
        "# What each engine can do\n\nAll else works in all three. Where it says no, a command is refused with the \
         reason, and the rules are listed as\nnot checked. [Browsers](browsers.md) tells how each is run.\n\n",
    );
    page += &line("It can", of_engines(&|engine| engine.to_string()), "Rules that need it".into());
    page += &format!("|{}\n", "---|".repeat(EngineName::ALL.len() + 2));
    for &capability in Capability::ALL {
        let cells = of_engines(&|engine| if engine.has(capability) { "yes" } else { "no" }.into());
        page += &line(capability.action(), cells, rules_needing(capability));
    }
    page
}
