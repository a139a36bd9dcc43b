//! Claims about what the page shows, read as actions read it.

use pageglass_model::Failure;
use pageglass_model::redact::MASK;
use pageglass_model::text::{plain, shorten};
use pageglass_page::drive::{Field, Located, Matches};
use pageglass_session::tabs::Session;
use serde_json::json;

use super::comparison::Comparison;
use super::{Assert, Look, Reading, states};

const SHOWN_LENGTH: usize = 200;
/// How much of a long text is shown before the match.
const LEAD_BYTES: usize = 60;

/// Masked before it is cut, so that no part of a secret is left over.
fn excerpt(text: &str, comparison: &Comparison, session: &Session) -> String {
    let text = session.redactor().text(text);
    match comparison.position_in(&text).filter(|at| *at > LEAD_BYTES && text.len() > SHOWN_LENGTH) {
        Some(at) => format!("…{}", shorten(&text[text.floor_char_boundary(at - LEAD_BYTES)..], SHOWN_LENGTH)),
        None => shorten(&text, SHOWN_LENGTH),
    }
}

fn label(element: &Located) -> String {
    element.brief.node.label(40)
}

impl Assert {
    fn absent(&self) -> Failure {
        let hint = "`inspect` lists what is there now. `assert exists` checks whether it is.";
        let cause = if self.target.uid.is_some() { " (it is stale or unknown)" } else { "" };
        Failure::new(format!("nothing matches {}{cause}", self.target), hint)
    }

    async fn element(&self, session: &mut Session) -> Result<Result<Located, Failure>, Failure> {
        Ok(match session.matches(&self.target).await?.first.is_empty() {
            true => Err(self.absent()),
            false => session.locate(&self.target).await,
        })
    }

    /// With `is_for_control`, a label or a wrapper stands for its control.
    async fn field(
        &self,
        session: &mut Session,
        is_for_control: bool,
    ) -> Result<Result<(Located, Field), Failure>, Failure> {
        let (page, mut element) = match self.element(session).await? {
            Ok(element) => (session.page()?, element),
            Err(failure) => return Ok(Err(failure)),
        };
        if is_for_control {
            element = page.driver().control_for(&element).await?.map_or(element, |(control, _)| control);
        }
        Ok(page.driver().field(&element).await?.map(|field| (element, field)).ok_or_else(|| self.absent()))
    }

    /// For a claim that holds of an element that has gone. Its step must still name it without a uid.
    async fn all_matches(&self, session: &mut Session) -> Result<Matches, Failure> {
        let found = session.matches(&self.target).await?;
        let uid = self.target.uid.as_ref().and_then(|uid| uid.parse().ok());
        let Some(uid) = uid.filter(|_| session.history.line.contains_key("uid")) else { return Ok(found) };
        if !found.first.is_empty() {
            return session.locate(&self.target).await.map(|_| found);
        }
        let was = session.tab()?.inspected.as_ref().and_then(|(_, tree)| tree.node(uid).cloned());
        let was = was.ok_or_else(|| self.absent())?;
        let lasting = match was.role.as_str() {
            "text" | "clickable" => json!({ "text": was.name }),
            role if was.name.is_empty() => json!({ "role": role }),
            role => json!({ "role": role, "name": was.name }),
        };
        session.history.line.shift_remove("uid");
        session.history.line.extend(lasting.as_object().cloned().unwrap_or_default());
        Ok(found)
    }

    pub(super) fn read_url(&self, session: &Session) -> Result<Reading, Failure> {
        let (comparison, url) = (self.required_comparison()?, session.page()?.url());
        let parsed = url::Url::parse(&url).ok();
        let held = match (&comparison, &parsed) {
            (Comparison::Equals(path), Some(parsed)) if path.starts_with('/') => {
                parsed[url::Position::BeforePath..] == *path
            }
            (Comparison::Equals(whole), Some(parsed)) => url::Url::parse(whole).as_ref() == Ok(parsed),
            _ => comparison.holds_for(&url),
        };
        Ok(Reading::new("url", comparison.claim(), url, held))
    }

    pub(super) async fn read_text(&self, session: &mut Session) -> Look {
        let (comparison, page) = (self.required_comparison()?.ignoring_layout(), session.page()?);
        let (subject, text) = match self.target.is_given() {
            false => ("the page".into(), page.reader().text_in(&session.tab()?.scope).await?),
            true => match self.element(session).await? {
                Ok(element) => (label(&element), page.reader().text_of(&element).await?),
                Err(failure) => return Ok(Err(failure)),
            },
        };
        let text = plain(&text);
        let (shown, held) = (excerpt(&text, &comparison, session), comparison.holds_for(&text));
        Ok(Ok(Reading::new(format!("text of {subject}"), comparison.claim(), shown, held)))
    }

    pub(super) async fn read_value(&self, session: &mut Session) -> Look {
        let comparison = self.required_comparison()?;
        let (control, field) = match self.field(session, true).await? {
            Ok(both) => both,
            Err(failure) => return Ok(Err(failure)),
        };
        let Some(value) = &field.value else {
            let hint = "Use `assert text`, or `assert state` for a checkbox.";
            return Err(Failure::new(format!("{} holds no value", label(&control)), hint));
        };
        let held = [value].into_iter().chain(&field.option_values).any(|text| comparison.holds_for(text));
        let subject = format!("value of {}", label(&control));
        let is_typed_secret = session.history.secrets().values().any(|secret| secret == value);
        if !field.is_secret && !is_typed_secret {
            return Ok(Ok(Reading::new(
                subject,
                comparison.claim(),
                excerpt(value, &comparison, session),
                held,
            )));
        }
        if !comparison.expected().is_empty() {
            let placeholder = session.history.placeholder(&field.key, comparison.expected());
            session.history.line.insert(comparison.name().into(), placeholder.into());
        }
        let masked = |text: &str| if text.is_empty() { "" } else { MASK };
        let claim = (comparison.name(), masked(comparison.expected()).into());
        Ok(Ok(Reading::new(subject, claim, masked(value), held)))
    }

    pub(super) async fn read_state(&self, session: &mut Session) -> Look {
        let claimed = states::parse(self.state.as_deref())?;
        let (expected, is_about_sight) =
            (claimed.join(","), |name: &String| name == "visible" || name == "hidden");
        let reading = |subject: String, actual: String| {
            let held = actual == expected;
            Ok(Ok(Reading::new(
                format!("state of {subject}"),
                ("to be", expected.clone().into()),
                actual,
                held,
            )))
        };
        let is_only_sight = matches!(&claimed[..], [only] if is_about_sight(only));
        // What is not there is not seen either, and neither are several hidden matches ambiguous.
        if is_only_sight && !self.all_matches(session).await?.first.iter().any(|one| one.brief.is_shown) {
            return reading(self.target.to_string(), "hidden".into());
        }
        let is_of_control = |name: &String| {
            !is_about_sight(name) && !["expanded", "collapsed", "busy", "idle"].contains(&name.as_str())
        };
        let (element, field) = match self.field(session, claimed.iter().any(is_of_control)).await? {
            Ok(both) => both,
            Err(failure) => return Ok(Err(failure)),
        };
        let actual = claimed.iter().map(|name| {
            let unfit = || format!("{} cannot be {name}, or the opposite", label(&element));
            states::actual(name, &field).ok_or_else(|| Failure::new(unfit(), "Name the control itself."))
        });
        match actual.collect::<Result<Vec<_>, _>>() {
            Ok(actual) => reading(label(&element), actual.join(",")),
            Err(failure) => Ok(Err(failure)),
        }
    }

    pub(super) async fn read_count(&self, session: &mut Session) -> Look {
        let found = self.all_matches(session).await?;
        let all = if self.target.selector.is_some() { found.with_hidden } else { found.count };
        let count = self.target.nth.map_or(all, |nth| usize::from(nth < found.count));
        let subject = format!("matches of {}", self.target);
        Ok(Ok(Reading::new(subject, self.count_claim(), count, self.allows(count))))
    }
}
