//! How a script is worded for an engine to run.

/// Names our scripts in stack traces, so that what they log is not blamed on the page.
pub(crate) const OWN_URL: &str = "pageglass://";

/// A function that awaits a value, and turns what JSON has no form for into what a reader can use.
pub(crate) fn plain_value() -> &'static str {
    include_str!("../js/plain-value.js").trim_end().trim_end_matches(';')
}

/// Ways to put a user's script so that it runs as in a console, where `await` needs no function and a `let` can be repeated.
pub(crate) fn console_wordings(script: &str) -> Vec<String> {
    let script = script.trim_end().trim_end_matches(';');
    let mut wordings =
        vec![script.to_owned(), format!("{{{script}\n}}"), format!("(async () => ({script}\n))()")];
    // The last statement gives the value. Where it starts is found by trying.
    let starts = script.rmatch_indices([';', '\n']).take(8).map(|(at, _)| script.split_at(at + 1));
    wordings.extend(starts.map(|(before, last)| format!("(async () => {{{before}\nreturn ({last}\n)}})()")));
    wordings.push(format!("(async () => {{{script}\n}})()"));
    wordings
}
