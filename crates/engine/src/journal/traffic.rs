//! The requests of a driven tab with their headers, across its documents.

use std::collections::VecDeque;
use std::time::{Duration, SystemTime};

use pageglass_model::artifact::{Outcome, Request};

const KEPT_EXCHANGES: usize = 1000;
const KEPT_EARLY_DETAILS: usize = 200;

pub type Headers = Vec<(String, String)>;

/// One request and its response. Each hop of a redirect is one.
#[derive(Debug, Clone)]
pub struct Exchange {
    /// From 1, and never reused in its tab.
    pub number: u64,
    /// The engine's names for the request, and for where its bodies are kept.
    pub id: String,
    pub holder: String,
    pub request: Request,
    /// Which of the tab's documents it belongs to.
    pub document: u32,
    pub started: SystemTime,
    /// Until the response began, and until it ended.
    pub waited: Option<Duration>,
    pub took: Option<Duration>,
    /// Not masked.
    pub request_headers: Headers,
    pub response_headers: Headers,
    pub has_request_body: bool,
    /// A short one, which came with the request's event.
    pub request_body: Option<String>,
    pub mime: String,
    pub protocol: String,
    /// Of the decoded body.
    pub bytes: u64,
    /// "mock" or "abort", if a rule of ours answered it.
    pub rule: Option<&'static str>,
    /// Its response's body has been searched for tokens.
    pub is_searched: bool,
    has_wire_headers: [bool; 2],
}

/// What only a driven tab records of a request.
pub enum Detail {
    Asked {
        holder: String,
        headers: Headers,
        has_body: bool,
        body: Option<String>,
    },
    Answered {
        holder: String,
        status: u16,
        headers: Headers,
        mime: String,
        protocol: String,
    },
    /// The headers as they went over the wire, cookies included. They may come before their request does.
    Wire {
        is_response: bool,
        headers: Headers,
    },
    /// The same for the request's last hop, told once it has ended.
    Sent(Headers),
    Received(u64),
    Ruled(&'static str),
}

impl Exchange {
    /// A redirect has a status, and yet no body.
    pub fn is_redirect(&self) -> bool {
        matches!(self.request.status, Some(301..=303 | 307 | 308))
    }

    fn age(&self) -> Option<Duration> {
        Some(self.started.elapsed().unwrap_or_default())
    }
}

#[derive(Default)]
pub struct Traffic {
    kept: VecDeque<Exchange>,
    early: VecDeque<(String, Detail)>,
    count: u64,
    /// How many were dropped, and the latest document among them: of all, and of those that had not succeeded.
    dropped: [(u64, u32); 2],
    pub was_cleared: bool,
}

impl Traffic {
    /// Oldest first, from this document on.
    pub fn exchanges(&self, document: u32) -> impl Iterator<Item = &Exchange> {
        self.kept.iter().filter(move |exchange| exchange.document >= document)
    }

    /// At most how many that `exchanges` would give are no longer kept. Zero only if none is missing.
    pub fn dropped(&self, only_unsuccessful: bool, document: u32) -> u64 {
        let (count, last) = self.dropped[usize::from(only_unsuccessful)];
        if last >= document { count } else { 0 }
    }

    pub fn last_number(&self) -> u64 {
        self.count
    }

    /// Those under way stay, since they may yet fail.
    pub(super) fn clear(&mut self, last: u64) {
        let is_open = |request: &Request| request.outcome == Outcome::Pending && request.status.is_none();
        self.kept.retain(|old| old.number > last || is_open(&old.request));
        (self.dropped, self.was_cleared) = (Default::default(), true);
    }

    pub(super) fn start(&mut self, id: &str, request: Request, document: u32) {
        self.end(id, Outcome::Finished);
        if self.kept.len() >= KEPT_EXCHANGES {
            self.drop_one();
        }
        self.count += 1;
        self.kept.push_back(Exchange {
            number: self.count,
            id: id.to_owned(),
            holder: String::new(),
            request,
            document,
            started: SystemTime::now(),
            waited: None,
            took: None,
            request_headers: Vec::new(),
            response_headers: Vec::new(),
            has_request_body: false,
            request_body: None,
            mime: String::new(),
            protocol: String::new(),
            bytes: 0,
            rule: None,
            is_searched: false,
            has_wire_headers: [false; 2],
        });
        let early = std::mem::take(&mut self.early);
        early.into_iter().for_each(|(id, detail)| self.add_detail(id, detail));
    }

    /// The oldest success goes first, so that no flood of them hides a failure.
    fn drop_one(&mut self) {
        let has_succeeded = |Exchange { request, .. }: &Exchange| {
            request.failure().is_none() && (request.status.is_some() || request.outcome != Outcome::Pending)
        };
        let index = self.kept.iter().take(KEPT_EXCHANGES / 2).position(has_succeeded);
        let Some(gone) = self.kept.remove(index.unwrap_or(0)) else { return };
        for (count, last) in &mut self.dropped[..if index.is_some() { 1 } else { 2 }] {
            (*count, *last) = (*count + 1, gone.document.max(*last));
        }
    }

    pub(super) fn mark_searched(&mut self, number: u64) {
        self.kept
            .iter_mut()
            .filter(|exchange| exchange.number == number)
            .for_each(|own| own.is_searched = true);
    }

    fn newest(&mut self, id: &str) -> Option<&mut Exchange> {
        self.kept.iter_mut().rev().find(|exchange| exchange.id == id)
    }

    pub(super) fn respond(&mut self, id: &str, status: u16, status_text: &str) {
        if let Some(exchange) = self.newest(id) {
            (exchange.request.status, exchange.request.status_text) = (Some(status), status_text.into());
        }
    }

    pub(super) fn end(&mut self, id: &str, outcome: Outcome) {
        if let Some(exchange) = self.newest(id).filter(|exchange| exchange.took.is_none()) {
            (exchange.request.outcome, exchange.took) = (outcome, exchange.age());
        }
    }

    /// The requests of earlier documents end without a word.
    pub(super) fn leave_for(&mut self, document: u32) {
        let open = self.kept.iter_mut().filter(|old| old.request.outcome == Outcome::Pending);
        open.filter(|old| old.document < document).for_each(|old| old.request.outcome = Outcome::Cancelled);
    }

    pub(super) fn add_detail(&mut self, id: String, detail: Detail) {
        let is_meant = |exchange: &&mut Exchange| match &detail {
            Detail::Wire { is_response, .. } => !exchange.has_wire_headers[usize::from(*is_response)],
            _ => true,
        };
        let mut hops = self.kept.iter_mut().filter(|exchange| exchange.id == id).filter(is_meant);
        let meant = if matches!(detail, Detail::Wire { .. }) { hops.next() } else { hops.next_back() };
        let Some(exchange) = meant else {
            if matches!(detail, Detail::Wire { .. } | Detail::Ruled(_)) {
                self.early.push_back((id, detail));
                self.early.drain(..self.early.len().saturating_sub(KEPT_EARLY_DETAILS));
            }
            return;
        };
        match detail {
            Detail::Asked { holder, headers, has_body, body } => {
                (exchange.holder, exchange.has_request_body, exchange.request_body) =
                    (holder, has_body, body);
                if !exchange.has_wire_headers[0] {
                    exchange.request_headers = headers;
                }
            }
            Detail::Answered { holder, status, headers, mime, protocol } => {
                (exchange.holder, exchange.mime, exchange.protocol) = (holder, mime, protocol);
                (exchange.request.status, exchange.waited) = (Some(status), exchange.age());
                if !exchange.has_wire_headers[1] {
                    exchange.response_headers = headers;
                }
            }
            Detail::Wire { is_response, headers } => {
                exchange.has_wire_headers[usize::from(is_response)] = true;
                *if is_response { &mut exchange.response_headers } else { &mut exchange.request_headers } =
                    headers;
            }
            Detail::Sent(headers) => exchange.request_headers = headers,
            Detail::Received(bytes) => exchange.bytes = exchange.bytes.saturating_add(bytes),
            Detail::Ruled(rule) => exchange.rule = Some(rule),
        }
    }
}
