//! What is done with the requests that a browser holds for us: aborts, mocks, added headers and the seal.

use pageglass_model::acts::may_write;
use pageglass_model::text::matches_pattern;

use super::headers::{merged, value_of};
use crate::journal::{Detail, Event, Headers, Journal, Seal, Stopped};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Interception {
    /// The last that matches decides.
    pub rules: Vec<Rule>,
    /// An origin, and what is added to each request to it.
    pub headers: Option<(String, Headers)>,
    /// Every request is held, and put to the seal of its tab's document.
    pub is_sealed: bool,
}

/// A request that the browser holds for us.
pub(crate) struct Held<'a> {
    /// The journal's name for it.
    pub id: &'a str,
    pub method: &'a str,
    pub url: &'a str,
    pub headers: Headers,
    /// None if the engine does not tell it.
    pub body: Option<&'a str>,
    /// It would bring the top frame another document.
    pub is_leaving: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Rule {
    /// Part of a URL, where `*` is any text.
    pub pattern: String,
    pub method: Option<String>,
    /// Without one, the request fails.
    pub mock: Option<Mock>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Mock {
    pub status: u16,
    pub headers: Headers,
    pub body: String,
}

impl Mock {
    pub(crate) fn empty_page() -> Self {
        let headers = vec![("Content-Type".into(), "text/html".into())];
        Self { status: 200, headers, body: "<link rel=icon href=data:,>".into() }
    }

    fn no_content(headers: Headers) -> Self {
        Self { status: 204, headers, body: String::new() }
    }
}

#[derive(PartialEq)]
pub(crate) enum Decision {
    /// With all of its headers, if some were added.
    Pass(Option<Headers>),
    Abort,
    Mock(Mock),
    /// An answer that no rule is credited with.
    Preflight(Mock),
    /// The seal cancels it, which is no failure of the page's.
    KeepIn,
    /// The seal answers a navigation with nothing, which leaves the page as it is.
    Stay(Mock),
}

/// Lets whichever origin asked read a mock.
fn cors_headers(asked: &Headers) -> Headers {
    let Some(origin) = value_of(asked, "Origin") else { return Vec::new() };
    let granted = [
        ("Origin", Some(origin)),
        ("Credentials", Some("true")),
        ("Methods", value_of(asked, "Access-Control-Request-Method")),
        ("Headers", value_of(asked, "Access-Control-Request-Headers")),
    ];
    let granted = granted.into_iter();
    granted
        .filter_map(|(name, value)| Some((format!("Access-Control-Allow-{name}"), value?.into())))
        .collect()
}

impl Interception {
    pub fn rule_for(&self, method: &str, url: &str) -> Option<&Rule> {
        self.rules.iter().rev().find(|rule| {
            matches_pattern(url, &rule.pattern) && rule.method.as_ref().is_none_or(|own| own == method)
        })
    }

    pub fn headers_for(&self, url: &str) -> Option<&Headers> {
        let (origin, headers) = self.headers.as_ref()?;
        (url::Url::parse(url).ok()?.origin().ascii_serialization() == *origin).then_some(headers)
    }

    /// Notes in the journal what became of it.
    pub(crate) fn decide(&self, held: Held, journal: &Journal) -> Decision {
        let Held { id, method, url, headers, body, is_leaving } = held;
        // A tab without a document is a popup, whose first request is its opener's doing.
        let seal = journal.read(|state| if state.documents == 0 { Seal::Writes } else { state.seal });
        let is_stopped = self.is_sealed
            && ((is_leaving && seal >= Seal::Whole)
                || (seal >= Seal::Writes && may_write(method, url, body)));
        // A mock never reaches the server.
        let is_ruled = !is_leaving && self.rule_for(method, url).is_some();
        if is_stopped && !is_ruled {
            journal.record(Event::Cancelled(Stopped { method: method.into(), url: url.into() }));
            return if is_leaving { Decision::Stay(Mock::no_content(Vec::new())) } else { Decision::KeepIn };
        }
        let decision = self.by_rules(method, url, headers);
        let rule = match decision {
            Decision::Abort => "abort",
            Decision::Mock(_) => "mock",
            _ => return decision,
        };
        journal.record(Event::Detail { id: id.to_owned(), detail: Detail::Ruled(rule) });
        decision
    }

    fn by_rules(&self, method: &str, url: &str, asked: Headers) -> Decision {
        let announced = value_of(&asked, "Access-Control-Request-Method").filter(|_| method == "OPTIONS");
        let mut cors = cors_headers(&asked);
        match self.rule_for(announced.unwrap_or(method), url).map(|rule| &rule.mock) {
            // The browser adds these to this hop alone, and asks again after a redirect.
            None => Decision::Pass(self.headers_for(url).map(|added| merged(asked, added))),
            Some(_) if announced.is_some() => {
                cors.push(("Access-Control-Max-Age".into(), "0".into()));
                Decision::Preflight(Mock::no_content(cors))
            }
            Some(None) => Decision::Abort,
            Some(Some(mock)) => {
                if !cors.is_empty() {
                    let names: Vec<_> = mock.headers.iter().map(|(name, _)| name.as_str()).collect();
                    cors.push(("Access-Control-Expose-Headers".into(), names.join(", ")));
                }
                Decision::Mock(Mock { headers: merged(cors, &mock.headers), ..mock.clone() })
            }
        }
    }
}
