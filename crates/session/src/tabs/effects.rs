//! What has happened in the tabs since their driver was last told.

use std::time::Duration;

use pageglass_engine::Error;
use pageglass_engine::journal::{Dialog, Incident};
use pageglass_model::artifact::{Outcome, Request, StackFrame};
use pageglass_model::text::{counted, shorten};
use pageglass_model::tree::{Change, Diff, Tree};
use pageglass_page::Page;
use pageglass_report::answer::Answer;
use pageglass_report::text::Tone;
use pageglass_source::Sources;
use pageglass_store::Workspace;
use serde_json::{Map, Value, json};
use tokio::time::Instant;

use super::{MAX_TABS, Session};

/// A reply names this many of each kind, and counts the rest.
const MAX_TOLD: usize = 5;
const MAX_CHANGE_BYTES: usize = 700;
/// Without a name, these say nothing that the nodes in them do not.
const STRUCTURE_ROLES: [&str; 5] = ["list", "listitem", "row", "group", "document"];
const POPUP_PATIENCE: Duration = Duration::from_secs(2);
/// Reading source maps must not hold a reply up for long.
const TRACING_DEADLINE: Duration = Duration::from_secs(3);

/// One thing to tell, as a line and as JSON.
pub type Told = (String, Value);

#[derive(Default)]
pub struct Effects {
    /// None if the tree was not read, or is of another document.
    pub diff: Option<Diff>,
    /// The current tab's address, if it has a new one or a new document.
    pub url: Option<String>,
    pub has_new_document: bool,
    pub has_moved_focus: bool,
    pub errors: Vec<Told>,
    pub failed_requests: Vec<Told>,
    /// Dialogs, downloads, popups, closed tabs and blocked requests, under their JSON keys.
    pub events: Vec<(&'static str, Told)>,
}

/// A message, where it came from, and how often it came.
struct Complaint {
    kind: &'static str,
    message: String,
    stack: Vec<StackFrame>,
    count: usize,
}

impl Session {
    /// Effects that came late. Nodes that change with nobody acting are remembered as restless.
    pub async fn catch_up(&mut self, workspace: &Workspace, reads_tree: bool) -> Effects {
        if let Some(page) = self.page().ok().filter(|_| reads_tree) {
            let _ = page.watcher().wait_for_document().await;
        }
        let effects = self.effects(workspace, reads_tree).await;
        if let Ok(tab) = self.tab() {
            for node in effects.diff.iter().flat_map(|diff| &diff.changes).filter_map(Change::node) {
                *tab.restless.entry(node.uid).or_default() += 1;
            }
        }
        effects
    }

    /// Whatever this returns counts as told.
    pub async fn effects(&mut self, workspace: &Workspace, reads_tree: bool) -> Effects {
        let mut effects = Effects::default();
        self.adopt_popups(&mut effects).await;
        let tree = match self.page().ok().filter(|page| reads_tree && !page.watcher().is_between_documents())
        {
            Some(page) => page.reader().snapshot(&page.locator().top_scope().frame).await.ok(),
            None => None,
        };
        for index in 0..self.tabs.len() {
            let tab = &mut self.tabs[index];
            let mark = tab.page.watcher().mark();
            let (incidents, lost): (Vec<Incident>, u64) = tab.page.journal().read(|state| {
                let new = state
                    .incidents
                    .after(tab.told.incidents)
                    .take_while(|(number, _)| *number <= mark.incidents);
                (
                    new.map(|(_, incident)| incident.clone()).collect(),
                    state.incidents.lost_after(tab.told.incidents),
                )
            });
            let has_new_document = mark.documents != tab.told.documents;
            if has_new_document {
                (tab.seen, tab.scope) = (None, tab.page.locator().top_scope());
                tab.restless.clear();
            }
            if tab.id == self.current {
                effects.has_new_document = has_new_document;
                effects.url = (has_new_document || mark.url != tab.told.url).then(|| mark.url.clone());
            }
            tab.told = mark;
            let page = tab.page.clone();
            effects.add_incidents(&page, incidents, lost, workspace).await;
        }
        if let (Some(tree), Ok(tab)) = (tree, self.tab()) {
            effects.diff = tab.seen.as_ref().map(|seen| Diff::between(seen, &tree));
            effects.has_moved_focus = tab.seen.as_ref().is_some_and(|seen| seen.focus != tree.focus);
            tab.inspected.get_or_insert_with(|| (tab.told.documents, tree.clone()));
            tab.seen = Some(tree);
        }
        self.drop_dead_tabs(&mut effects);
        effects
    }

    /// The current tab's tree, as the last report read it.
    pub fn seen(&self) -> Option<&Tree> {
        self.tabs.iter().find(|tab| tab.id == self.current)?.seen.as_ref()
    }

    /// For a verb that shows the whole tree, after which no change to it is news.
    pub fn has_shown(&mut self, tree: &Tree) {
        if let Ok(tab) = self.tab() {
            (tab.seen, tab.inspected) =
                (Some(tree.clone()), Some((tab.page.watcher().mark().documents, tree.clone())));
        }
    }

    async fn adopt_popups(&mut self, effects: &mut Effects) {
        let deadline = Instant::now() + POPUP_PATIENCE;
        while let Ok(opened) = self.popups.try_recv() {
            let Some(opener) = self.page().ok().filter(|_| self.tabs.len() < MAX_TABS) else { continue };
            let page = opener.adopt(opened).await;
            let _ = page.journal().wait(deadline, |state| state.documents > 0 && !state.loading).await;
            let url = page.url();
            let id = self.add(page);
            let line = format!("opened tab {id}, {url}: `tabs {id}` goes there");
            effects.events.push(("popups", (line, json!({ "tab": id, "url": url }))));
        }
    }

    fn drop_dead_tabs(&mut self, effects: &mut Effects) {
        let death_of = |page: &Page| page.journal().read(|state| state.death.clone());
        let dead: Vec<(u32, Error)> =
            self.tabs.iter().filter_map(|tab| Some((tab.id, death_of(&tab.page)?))).collect();
        for (id, cause) in dead {
            let _ = self.close_tab(id);
            let told =
                (format!("tab {id} is gone: {cause}"), json!({ "tab": id, "cause": cause.to_string() }));
            match cause {
                Error::Closed => effects.events.push(("closed_tabs", told)),
                _ => effects.errors.push((told.0.clone(), json!({ "kind": "crash", "message": told.0 }))),
            }
        }
    }
}

impl Effects {
    async fn add_incidents(
        &mut self,
        page: &Page,
        incidents: Vec<Incident>,
        lost: u64,
        workspace: &Workspace,
    ) {
        let mut complaints: Vec<Complaint> = Vec::new();
        for incident in incidents {
            let (kind, message, stack) = match incident {
                Incident::Exception { exception, .. } => ("exception", exception.message, exception.stack),
                Incident::ConsoleError(logged) => ("console", logged.text, logged.stack),
                other => {
                    self.add_event(page, other);
                    continue;
                }
            };
            match complaints.iter_mut().find(|known| known.message == message && known.stack == stack) {
                Some(known) => known.count += 1,
                None => complaints.push(Complaint { kind, message, stack, count: 1 }),
            }
        }
        if lost > 0 {
            let message = format!("{lost} earlier errors, failed requests or dialogs were not kept");
            complaints.push(Complaint { kind: "overflow", message, stack: Vec::new(), count: 1 });
        }
        complaints.sort_by_key(|complaint| complaint.kind != "exception");
        let (files, deadline) =
            (pageglass_source::Tree::at(workspace.root.clone()), Instant::now() + TRACING_DEADLINE);
        let mut sources = Sources::new(page, &files, &page.url());
        for Complaint { kind, message, stack, count } in complaints {
            let traced = match self.errors.len() < MAX_TOLD && !page.watcher().is_between_documents() {
                true => {
                    tokio::time::timeout_at(deadline, sources.trace(&stack)).await.ok().and_then(Result::ok)
                }
                false => None,
            };
            let served = stack.first().map(|frame| format!("{}:{}", frame.url, frame.line));
            let place = traced.flatten().map(|traced| traced.cause.place()).or(served);
            let message = shorten(&message, 200);
            let line = format!(
                "{kind}: {message}{}{}",
                place.as_ref().map(|place| format!(" at {place}")).unwrap_or_default(),
                if count > 1 { format!(" ({count} times)") } else { String::new() }
            );
            let mut json = json!({ "kind": kind, "message": message });
            place.into_iter().for_each(|place| json["source"] = place.into());
            if count > 1 {
                json["count"] = count.into();
            }
            self.errors.push((line, json));
        }
    }

    fn add_event(&mut self, page: &Page, incident: Incident) {
        match incident {
            Incident::FailedRequest(mut request) => {
                page.proxy().explain(&mut request);
                self.add_failed_request(&request);
            }
            Incident::Dialog(Dialog { kind, message, accepted }) => {
                let answer =
                    accepted.map_or("open", |accepted| if accepted { "accepted" } else { "dismissed" });
                let json = json!({ "type": kind, "message": message, "answer": answer });
                self.events.push(("dialogs", (format!("{kind} {message:?}: {answer}"), json)));
            }
            Incident::Download(name) => {
                let line = format!("offered the download {name:?}, which `download` saves");
                self.events.push(("downloads", (line, name.into())));
            }
            Incident::FileChooser | Incident::Exception { .. } | Incident::ConsoleError(_) => {}
        }
    }

    fn add_failed_request(&mut self, request: &Request) {
        let (Request { method, status, .. }, url) = (request, shorten(&request.url, 160));
        if request.outcome == Outcome::Blocked {
            return self.events.push(("blocked", (format!("the origin policy blocked {url}"), url.into())));
        }
        // The browser asks for it, whether or not the page does.
        let Some(cause) = request.failure().filter(|_| !url.ends_with("/favicon.ico")) else { return };
        let json = match status.filter(|status| *status >= 400) {
            Some(status) => json!({ "method": method, "url": url, "status": status }),
            None => json!({ "method": method, "url": url, "error": cause }),
        };
        let told = (format!("failed request: {method} {url}: {cause}"), json);
        if !self.failed_requests.contains(&told) {
            self.failed_requests.push(told);
        }
    }

    pub fn has_event(&self, key: &str) -> bool {
        self.events.iter().any(|(own, _)| *own == key)
    }

    pub fn changes(&self) -> &[Change] {
        self.diff.as_ref().map_or(&[], |diff| &diff.changes)
    }

    fn change_lines(&self) -> Vec<String> {
        let mut room = MAX_CHANGE_BYTES;
        let fits = |line: &String| room.checked_sub(line.len()).inspect(|left| room = *left).is_some();
        // What a page says in answer matters most, wherever it stands.
        let is_message =
            |change: &&Change| change.node().is_some_and(|node| matches!(&*node.role, "alert" | "status"));
        let is_structure = |change: &&Change| matches!(change, Change::Added(node) if node.name.is_empty() && STRUCTURE_ROLES.contains(&&*node.role));
        let telling =
            self.changes().iter().filter(|change| self.changes().len() == 1 || !is_structure(change));
        let (messages, others): (Vec<&Change>, Vec<&Change>) = telling.partition(is_message);
        let count = messages.len() + others.len();
        let mut lines: Vec<String> =
            messages.into_iter().chain(others).map(Change::line).take_while(fits).collect();
        if lines.len() < count {
            lines.push(format!("… {}: `diff` lists all", counted(count - lines.len(), "more change")));
        }
        lines
    }

    /// Its JSON fields, and its lines.
    fn render(&self) -> (Map<String, Value>, Vec<(Tone, String)>) {
        let changes = self.change_lines();
        let mut lines: Vec<(Tone, String)> = changes.iter().map(|line| (Tone::Plain, line.clone())).collect();
        let mut fields = Map::from_iter([("changes".to_owned(), changes.into())]);
        let of_key =
            |key: &'static str| self.events.iter().filter(move |(own, _)| *own == key).map(|(_, told)| told);
        let mut lists: Vec<(&str, Tone, Vec<&Told>)> = vec![
            ("errors", Tone::Bad, self.errors.iter().collect()),
            ("failed_requests", Tone::Bad, self.failed_requests.iter().collect()),
        ];
        let kinds = ["dialogs", "downloads", "popups", "closed_tabs", "blocked"].into_iter();
        lists.extend(
            kinds.filter(|key| self.has_event(key)).map(|key| (key, Tone::Caution, of_key(key).collect())),
        );
        for (key, tone, all) in lists {
            let told = &all[..all.len().min(MAX_TOLD)];
            fields.insert(key.into(), told.iter().map(|(_, json)| json.clone()).collect());
            lines.extend(told.iter().map(|(line, _)| (tone, line.clone())));
            if all.len() > MAX_TOLD {
                fields.insert(format!("{key}_total"), all.len().into());
                lines.push((
                    Tone::Faint,
                    format!("and {} more {}", all.len() - MAX_TOLD, key.replace('_', " ")),
                ));
            }
        }
        (fields, lines)
    }

    pub fn tell(&self, answer: &mut Answer) {
        let (fields, lines) = self.render();
        for (key, value) in fields {
            answer.set(&key, value);
        }
        for (tone, line) in lines {
            answer.say(tone, line);
        }
    }

    pub fn tell_as_late(&self, answer: &mut Answer) {
        self.tell_aside("late", "since the last command:", answer);
    }

    /// Apart from the command's own effects, and only if there are any.
    pub fn tell_aside(&self, key: &str, heading: &str, answer: &mut Answer) {
        let (mut fields, mut lines) = self.render();
        fields.retain(|_, list| *list != json!([]));
        if let Some(url) = &self.url {
            fields.insert("url".into(), url.clone().into());
            lines.insert(0, (Tone::Caution, format!("went to {url}")));
        }
        if !fields.is_empty() {
            answer.set(key, fields).say(Tone::Faint, heading);
            for (tone, line) in lines {
                answer.say(tone, format!("  {line}"));
            }
        }
    }
}
