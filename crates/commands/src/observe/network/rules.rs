//! Aborts and mocks.

use pageglass_engine::engine::{Interception, Mock, Rule};
use pageglass_model::Failure;
use pageglass_report::answer::Answer;
use pageglass_report::text::Tone;
use pageglass_session::command::Context;
use pageglass_session::tabs::Session;
use serde_json::{Value, json};

use super::Network;
use crate::observe::headers;

const MAX_RULES: usize = 200;

fn type_of(body: &str) -> &'static str {
    match body.trim_start() {
        json if serde_json::from_str::<Value>(json).is_ok() => "application/json",
        markup if markup.starts_with('<') => "text/html; charset=utf-8",
        _ => "text/plain; charset=utf-8",
    }
}

impl Network {
    pub(super) fn check_rule(&self) -> Result<(), Failure> {
        let refuse = |error: &str, hint: &str| Err(Failure::new(error, hint));
        let is_mock = self.mock.is_some();
        let has_text = self.body.as_deref().is_some_and(|body| body != "true" && body != "false");
        let picks = self.id.is_some() || self.filter.is_some() || self.kind.is_some() || self.failed;
        if is_mock && self.abort.is_some() {
            refuse("abort cannot go with mock", "Give one rule at a time.")
        } else if [&self.abort, &self.mock].into_iter().flatten().any(|pattern| pattern.trim().is_empty()) {
            refuse("the pattern is empty", "Give part of a URL, or * for every request.")
        } else if !is_mock && (has_text || self.content_type.is_some() || !self.headers.is_empty()) {
            refuse("a body's text, a content type and headers are for a mock", "Add mock with a pattern.")
        } else if self.changes_rules() && (picks || self.har.is_some() || (!is_mock && self.status.is_some()))
        {
            refuse("a rule matches by URL and method only", "List or export requests with another command.")
        } else if self.clear_rules && self.live.is_some() {
            refuse("clear_rules cannot go with live", "Give them one at a time.")
        } else {
            self.with_rule(Interception::default()).map(drop)
        }
    }

    fn response(&self) -> Result<Mock, Failure> {
        let status = self.status.as_deref().unwrap_or("200").parse().ok().filter(|status| *status >= 200);
        let status = status.ok_or_else(|| Failure::new("a mock needs one status", "Give 200 to 599."))?;
        let body = self.body.clone().unwrap_or_default();
        let typed = self.content_type.iter().map(|mime| format!("Content-Type: {mime}"));
        let mut headers = headers::parse(&self.headers.iter().cloned().chain(typed).collect::<Vec<_>>())?;
        if !headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("Content-Type")) {
            headers.push(("Content-Type".into(), type_of(&body).into()));
        }
        Ok(Mock { status, headers, body })
    }

    /// It takes the place of one for the same requests.
    pub(super) fn with_rule(&self, mut interception: Interception) -> Result<Interception, Failure> {
        interception.rules.retain(|_| !self.clear_rules);
        let Some(pattern) = self.abort.clone().or(self.mock.clone()) else { return Ok(interception) };
        interception.rules.retain(|old| (&old.pattern, &old.method) != (&pattern, &self.method));
        if interception.rules.len() >= MAX_RULES {
            return Err(Failure::new(
                format!("{MAX_RULES} rules are in force"),
                "End them with clear_rules.",
            ));
        }
        let mock = self.mock.as_ref().map(|_| self.response()).transpose()?;
        interception.rules.push(Rule { pattern, method: self.method.clone(), mock });
        Ok(interception)
    }

    pub(super) async fn change_rules(
        &self,
        session: &mut Session,
        context: &Context,
    ) -> Result<Answer, Failure> {
        let page = context.open_page(session).await?;
        headers::record(&headers::parse(&self.headers)?, session)?;
        page.tab().intercept(self.with_rule(page.tab().interception())?).await?;
        if self.clear {
            page.journal().clear_traffic(u64::MAX);
        }
        let mut answer = Answer::default();
        tell(&page.tab().interception(), true, &mut answer);
        Ok(answer)
    }
}

pub fn tell(Interception { rules, .. }: &Interception, even_if_none: bool, answer: &mut Answer) {
    let mut listed = Vec::new();
    for Rule { pattern, method, mock } in rules {
        let requests = format!("{} {pattern}", method.as_deref().unwrap_or("requests to"));
        let (line, mut json) = match mock {
            Some(Mock { status, .. }) => {
                (format!("mocking {requests} with {status}"), json!({ "mock": pattern, "status": status }))
            }
            None => (format!("aborting {requests}"), json!({ "abort": pattern })),
        };
        method.iter().for_each(|method| json["method"] = method.as_str().into());
        answer.say(Tone::Caution, line);
        listed.push(json);
    }
    if rules.is_empty() && even_if_none {
        answer.say(Tone::Plain, "no request is aborted or mocked");
    }
    if !rules.is_empty() || even_if_none {
        answer.set("rules", listed);
    }
}
