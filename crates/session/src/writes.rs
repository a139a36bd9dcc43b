//! Which steps wrote to the server, and which of those only signed in.

use std::sync::LazyLock;

use pageglass_engine::journal::{Exchange, Incident, Stopped};
use pageglass_model::acts::{
    address_acts, address_has_proof, address_signs_in, is_background, label_acts, label_commits,
    label_dismisses, label_signs_in, label_signs_up, may_write,
};
use pageglass_model::artifact::ResourceKind;
use pageglass_model::step::Step;
use pageglass_model::text::pattern;
use pageglass_model::tree::Node;
use pageglass_page::Page;
use regex::Regex;
use serde_json::Value;
use url::Url;

use super::vars::names_in;

pub const PRESSES: [&str; 4] = ["click", "dblclick", "tap", "press"];

/// A method and an address.
pub type Write = (String, String);

/// How far a tab had got when a step began.
pub struct WriteWatch {
    exchanges: u64,
    documents: u32,
    incidents: u64,
}

impl WriteWatch {
    pub fn of(page: &Page) -> Self {
        page.journal().read(|state| Self {
            exchanges: state.traffic.last_number(),
            documents: state.documents,
            incidents: state.incidents.last_number(),
        })
    }

    /// What a document that the step led to asked for by itself is no deed of the step's.
    pub fn write_since(&self, page: &Page, has_pressed_deed: bool) -> Option<Write> {
        page.journal().read(|state| {
            let is_confirmed = state.incidents.after(self.incidents).any(|(_, incident)| {
                matches!(incident, Incident::Dialog(dialog) if dialog.kind == "confirm" && dialog.accepted == Some(true))
            });
            let is_meant = is_confirmed || has_pressed_deed;
            let is_own = |Exchange { request, number, document, .. }: &&Exchange| {
                let is_next_page = request.kind == ResourceKind::Document && *document == self.documents + 1;
                *number > self.exchanges && (*document == self.documents || is_next_page)
            };
            let mut own = state.traffic.exchanges(self.documents).filter(is_own);
            let Exchange { request, .. } = own.find(|exchange| is_write(exchange, is_meant))?;
            Some((request.method.clone(), without_query(&request.url)))
        })
    }
}

/// `is_meant` if the step pressed "Buy" or the like, or confirmed something.
fn is_write(Exchange { request, request_body, rule, mime, .. }: &Exchange, is_meant: bool) -> bool {
    let is_deed = is_meant || matches!(request.status, Some(201 | 202 | 204));
    let writes_by_reading = match request.kind {
        ResourceKind::Document => {
            is_deed || Url::parse(&request.url).is_ok_and(|url| address_has_proof(&url))
        }
        ResourceKind::Fetch => is_deed,
        // Old scripts send a request by asking for it as a picture.
        ResourceKind::Image => is_meant && request.status.is_some() && !mime.starts_with("image/"),
        _ => false,
    };
    rule.is_none()
        && !is_background(&request.url)
        && (writes_by_reading || may_write(&request.method, &request.url, request_body.as_deref()))
}

fn without_query(url: &str) -> String {
    url.split(['?', '#']).next().unwrap_or_default().to_owned()
}

/// Whether even a GET that a press on this control sets off may write. A link is mostly named for its page.
pub fn is_deed(control: &Node) -> bool {
    let label = &control.name;
    let says_so = match &*control.role {
        "button" | "menuitem" | "clickable" => label_commits(label),
        role => role == "link" && label_acts(label),
    };
    says_so && !label_dismisses(label, true)
}

pub fn first_write_among(stopped: &[Stopped]) -> Option<Write> {
    let write = stopped.iter().find(|one| !is_background(&one.url))?;
    Some((write.method.clone(), without_query(&write.url)))
}

/// The words by which a line names its target.
fn target_of(line: &Value) -> &str {
    ["name", "text", "selector"].iter().find_map(|key| line[key].as_str()).unwrap_or_default()
}

/// For a step that does not say: one that goes to an address which acts.
pub fn write_by_address(step: &Step) -> Option<Write> {
    let written = step.line["url"].as_str()?;
    let url = Url::parse("http://page.invalid").and_then(|base| base.join(written)).ok()?;
    address_acts(&url).then(|| ("GET".into(), without_query(written)))
}

/// The fields that were filled since the last write, up to the last of these steps.
fn entries_of(steps: &[Step]) -> Vec<&Value> {
    let Some((step, earlier)) = steps.split_last() else { return Vec::new() };
    let form = earlier.iter().rev().take_while(|step| step.wrote.is_none() && step.line["cmd"] != "goto");
    (form.chain([step]).map(|step| &step.line))
        .flat_map(|line| match line["cmd"].as_str() {
            Some("fill" | "type") => vec![line],
            Some("fill-form") => line["fields"].as_array().into_iter().flatten().collect(),
            _ => Vec::new(),
        })
        .collect()
}

fn names_user(entry: &Value) -> bool {
    static IDENTITY: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)@|mail|user|login|benutzer|usuario"));
    [target_of(entry), entry["value"].as_str().unwrap_or_default()].iter().any(|text| IDENTITY.is_match(text))
}

fn label_of(step: &Step) -> &str {
    step.pressed.as_deref().unwrap_or(target_of(&step.line))
}

/// A wall sends its visitor to the sign-in, whatever that is called.
fn was_redirected(step: &Step) -> bool {
    let (Ok(landed), Some(asked)) = (Url::parse(&step.url), step.line["url"].as_str()) else { return false };
    let asked = landed.join(asked).ok().filter(|_| asked.starts_with('/') || asked.starts_with("http"));
    asked.is_some_and(|asked| !landed.path().starts_with(asked.path().trim_end_matches('/')))
}

/// Whether the write of the last of these steps only signs in. A purchase may ask for a password too.
pub fn signs_in(steps: &[Step], secrets: &[String]) -> bool {
    static NO_PASSWORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"card|cc_|cv[cv]|csc|iban|key|new"));
    let Some((step @ Step { wrote: Some((method, address)), .. }, earlier)) = steps.split_last() else {
        return false;
    };
    let entries = entries_of(steps);
    let mut entered = names_in(entries.iter().map(|entry| &entry["value"]));
    entered.retain(|name| secrets.contains(name));
    let has_secret = !entered.is_empty();
    let (Ok(url), label) = (Url::parse(address), label_of(step)) else { return false };
    let page = earlier.last().and_then(|step| Url::parse(&step.url).ok());
    let is_other = |text: &str| label_acts(text) || label_signs_up(text);
    if !matches!(&**method, "POST" | "GET" | "SEND")
        || [label, url.path(), page.as_ref().map_or("", Url::path)].into_iter().any(is_other)
        || entered.iter().any(|name| NO_PASSWORD.is_match(name))
    {
        return false;
    }
    let is_at_wall = earlier.iter().all(|step| step.wrote.is_none())
        && earlier.iter().rfind(|step| step.line["cmd"] == "goto").is_some_and(was_redirected);
    address_signs_in(&url, has_secret)
        || (has_secret && (label_signs_in(label) || page.is_some_and(|page| address_signs_in(&page, true))))
        || (has_secret && is_at_wall && entries.len() == 2 && entries.into_iter().any(names_user))
}

/// Whether this step only names the user, to a sign-in that asks for the password afterwards.
pub fn begins_sign_in(steps: &[Step], index: usize, secrets: &[String]) -> bool {
    let mut later = (index + 1..steps.len()).take_while(|later| steps[*later].line["cmd"] != "goto");
    let Some(next) = later.find(|later| steps[*later].wrote.is_some()) else { return false };
    let label = label_of(&steps[index]);
    matches!(entries_of(&steps[..=index])[..], [entry] if names_user(entry))
        && matches!(entries_of(&steps[..=next])[..], [entry] if !names_user(entry))
        && !(label_commits(label) || label_signs_up(label))
        && signs_in(&steps[..=next], secrets)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn is_sign_in(page: &str, fields: &[(&str, &str)], address: &str) -> bool {
        let step = |line| Step { line, url: format!("http://shop{page}"), ..Step::default() };
        let mut steps = vec![step(json!({ "cmd": "goto", "url": page }))];
        steps.extend(
            fields.iter().map(|(selector, value)| {
                step(json!({ "cmd": "fill", "selector": selector, "value": value }))
            }),
        );
        let wrote = Some(("POST".into(), format!("http://shop{address}")));
        steps.push(Step { wrote, ..step(json!({ "cmd": "click", "selector": "#go" })) });
        signs_in(&steps, &["password".into(), "cvc".into()])
    }

    #[test]
    fn a_password_alone_does_not_make_a_sign_in() {
        let (email, password) = (("#a", "ann@shop.test"), ("#b", "{{password}}"));
        assert!(is_sign_in("/", &[password], "/api/session"));
        assert!(is_sign_in("/login", &[password], "/graphql"));
        assert!(is_sign_in("/kirjaudu", &[email, password], "/kirjaudu"));
        assert!(is_sign_in("/", &[], "/login"));
        assert!(!is_sign_in("/", &[], "/api/sessions"));
        assert!(!is_sign_in("/team", &[email, password], "/admin/users"));
        assert!(!is_sign_in("/signup", &[email, password], "/api/users"));
        assert!(!is_sign_in("/bank", &[("#amount", "50"), password], "/transfers"));
        assert!(!is_sign_in("/cart", &[email, ("#b", "{{cvc}}")], "/orders"));
        assert!(!is_sign_in("/account", &[email, password], "/account/delete"));
    }

    fn fill(selector: &str, value: &str) -> Step {
        let line = json!({ "cmd": "fill", "selector": selector, "value": value });
        Step { line, url: "http://shop/ingia".into(), ..Step::default() }
    }

    fn press(label: &str, address: &str) -> Step {
        let wrote = Some(("POST".into(), format!("http://shop{address}")));
        Step { line: json!({ "cmd": "click" }), wrote, pressed: Some(label.into()), ..fill("", "") }
    }

    #[test]
    fn a_form_in_any_language_signs_in_if_a_wall_led_to_it() {
        let is_sign_in_after = |asked: &str| {
            let goto = Step { line: json!({ "cmd": "goto", "url": asked }), ..fill("", "") };
            let steps = [goto, fill("#a", "ann@shop.test"), fill("#b", "{{pw}}"), press("Ingia", "/ingia")];
            signs_in(&steps, &["pw".into()])
        };
        assert_eq!(["http://shop/orders", "http://shop/ingia"].map(is_sign_in_after), [true, false]);
    }

    #[test]
    fn naming_the_user_begins_a_sign_in_and_subscribing_does_not() {
        let begins = |label| {
            let first = [fill("#a", "ann@shop.test"), press(label, "/api/lookup")];
            let steps = [first, [fill("#b", "{{pw}}"), press("Sign in", "/api")]].concat();
            begins_sign_in(&steps, 1, &["pw".into()])
        };
        assert_eq!(["Next", "Subscribe"].map(begins), [true, false]);
    }
}
