//! The steps in the form in which they may be stored: whatever would be masked is a `{{name}}`.

use pageglass_engine::engine::DialogPolicy;
use pageglass_model::redact::{MASK, Redactor};
use pageglass_model::step::Step;
use serde_json::json;

use super::History;
use crate::vars::{PLACEHOLDER, map_strings, names_in};

impl History {
    /// Returns the steps, and the names in them that stand for a withheld value.
    pub fn portable(&mut self, redactor: &Redactor) -> (Vec<Step>, Vec<String>) {
        let mut steps = self.steps.clone();
        for step in &mut steps {
            step.line = map_strings(&step.line, &mut |text| self.withhold_around_names(text, redactor));
            step.url = redactor.text(&step.url);
            step.wrote.iter_mut().for_each(|(_, address)| *address = redactor.text(address));
            step.pressed = step.pressed.as_deref().map(|label| redactor.text(label));
            step.appeared.take_if(|(_, name)| redactor.text(name) != *name);
            // A session of their own numbers its tabs from 1.
            for key in ["switch", "close"] {
                if let Some(id) = step.line[key].as_u64().filter(|_| step.line["cmd"] == "tabs") {
                    step.line[key] = id.saturating_sub(self.earlier_tabs.into()).into();
                }
            }
        }
        let (names, known) = (names_in(steps.iter().map(|step| &step.line)), self.variables());
        (steps, names.into_iter().filter(|name| known.contains_key(name)).collect())
    }

    /// Without it, a replay would accept what was dismissed.
    pub fn opening_step(&self) -> Option<Step> {
        let policy = match self.first_dialogs.as_ref()? {
            DialogPolicy::Accept(_) => return None,
            DialogPolicy::Dismiss => "dismiss",
            DialogPolicy::Manual => "manual",
        };
        let line = json!({ "cmd": "dialog", "policy": policy });
        Some(Step { line, ..Step::default() })
    }

    fn withhold_around_names(&mut self, text: &str, redactor: &Redactor) -> String {
        let (mut kept, mut done, known) = (String::new(), 0, self.variables());
        for found in PLACEHOLDER.captures_iter(text).filter(|found| known.contains_key(&found[1])) {
            let whole = found.get_match();
            kept += &self.withhold(&text[done..whole.start()], redactor);
            kept += whole.as_str();
            done = whole.end();
        }
        kept + &self.withhold(&text[done..], redactor)
    }

    /// What lies between the parts that masking leaves is what it took.
    fn withhold(&mut self, text: &str, redactor: &Redactor) -> String {
        let masked = redactor.text(text);
        if masked == text {
            return masked;
        }
        let pattern = masked.split(MASK).map(regex::escape).collect::<Vec<_>>().join("(.*?)");
        let taken =
            regex::Regex::new(&format!("(?s)^{pattern}$")).ok().and_then(|parts| parts.captures(text));
        let Some(taken) = taken else { return self.withhold_as("secret", text) };
        let (mut kept, mut done) = (String::new(), 0);
        for part in taken.iter().skip(1).flatten() {
            let before = &text[done..part.start()];
            let mut words = before.rsplit(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
            kept += before;
            kept += &self.withhold_as(words.find(|word| !word.is_empty()).unwrap_or_default(), part.as_str());
            done = part.end();
        }
        kept + &text[done..]
    }

    fn withhold_as(&mut self, key: &str, value: &str) -> String {
        let name = self.name_for(key, value);
        self.withheld.insert(name.clone(), value.to_owned());
        format!("{{{{{name}}}}}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vars::substitute;

    #[test]
    fn a_token_in_an_address_becomes_a_name_that_gives_it_back() {
        let (mut history, url) = (History::default(), "http://host/?token=a81f0c77&q=hunter22&code=US");
        history.placeholder("Password", "hunter22");
        history.begin("goto", json!({ "url": url }));
        history.commit(url.into());
        let (steps, names) = history.portable(&Redactor::unconfigured().knowing(["hunter22".into()]));
        assert_eq!(steps[0].line["url"], "http://host/?token={{token}}&q={{password}}&code={{code}}");
        assert_eq!(names, ["code", "password", "token"]);
        assert_eq!(substitute(&steps[0].line, &history.variables())["url"], url);
        assert!(!steps[0].url.contains("a81f0c77"));
    }
}
