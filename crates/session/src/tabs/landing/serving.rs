//! Tells the page that was asked for from what answers in its place. `goto` and the audit share this judge.

use pageglass_model::acts::label_commits;
use pageglass_model::tree::{Node, Tree};
use pageglass_page::drive::ShownDocument;
use serde::Serialize;
use url::Url;

use super::words;

/// With more text than this besides its frame and its links, a page is about such things, and is not one.
const MAX_NOTICE_CHARACTERS: usize = 600;
/// A sign-in page may advertise beside its form.
const MAX_SIGN_IN_CHARACTERS: usize = 1500;
const MAX_SIGN_IN_FIELDS: usize = 3;
const MAX_CHALLENGE_NODES: usize = 25;
const MAX_TOLD_TEXTS: usize = 4;
const TEXT_ROLES: [&str; 5] = ["heading", "text", "alert", "status", "main"];
const FRAME_ROLES: [&str; 4] = ["navigation", "banner", "contentinfo", "complementary"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Serving {
    /// Nothing says otherwise. A paywall is one too.
    Page,
    Error,
    /// The app's own view for an address that it does not know, under a status that says all is well.
    NotFound,
    Challenge,
    LoginWall,
    /// A page of its own that asks about cookies first.
    ConsentWall,
    NothingActionable,
    Unreadable,
}

/// Where a navigation ended.
pub struct Landing<'a> {
    pub requested: &'a str,
    pub document: &'a ShownDocument,
    pub tree: Option<&'a Tree>,
    /// The addresses that the page then asked for.
    pub loaded: &'a [String],
}

/// What a page has besides its navigation, its header and its footer.
struct Content<'a> {
    title: &'a str,
    nodes: Vec<&'a Node>,
    characters: usize,
}

impl<'a> Content<'a> {
    fn of(tree: Option<&'a Tree>) -> Self {
        let (mut nodes, mut frame_depth) = (Vec::new(), None);
        for node in tree.iter().flat_map(|tree| &tree.nodes) {
            frame_depth = frame_depth.filter(|depth| node.depth > *depth);
            frame_depth = frame_depth.or(FRAME_ROLES.contains(&&*node.role).then_some(node.depth));
            nodes.extend(frame_depth.is_none().then_some(node));
        }
        let said = nodes.iter().filter(|node| !["link", "option"].contains(&&*node.role));
        let characters = said.map(|node| node.name.chars().count()).sum();
        Self { title: tree.map_or("", |tree| &tree.title), nodes, characters }
    }

    fn names_of(&self, roles: &'a [&str]) -> impl Iterator<Item = &str> {
        self.nodes.iter().filter(|node| roles.contains(&&*node.role)).map(|node| node.name.as_str())
    }

    fn fields(&self) -> usize {
        self.names_of(&["textbox"]).count()
    }

    fn passwords(&self) -> usize {
        self.nodes.iter().filter(|node| node.states.iter().any(|state| state == "type=password")).count()
    }

    fn is_notice(&self) -> bool {
        self.characters <= MAX_NOTICE_CHARACTERS
    }

    /// What it says of itself: its first headings, or with none its first words.
    fn captions(&self) -> Vec<&str> {
        let mut captions: Vec<&str> = self.names_of(&["heading"]).take(2).collect();
        if captions.is_empty() {
            captions.extend(
                self.names_of(&["text", "alert", "status", "main"]).filter(|own| !own.is_empty()).take(2),
            );
        }
        captions
    }

    fn announces(&self, notice: fn(&str) -> bool) -> bool {
        let in_title = self.title.split(['|', '·', '–', '—']).flat_map(|part| part.split(" - "));
        let said =
            self.nodes.iter().filter(|node| TEXT_ROLES.contains(&&*node.role) && !node.name.is_empty());
        let captions = self.captions();
        // Further down, a bare number is a figure, and "User not found" is the result of a search.
        let first = said.take(MAX_TOLD_TEXTS).enumerate().filter(|(place, Node { name, .. })| {
            let is_caption = captions.contains(&name.as_str()) || words::speaks_of_page(name);
            is_caption && (*place == 0 || name.contains(char::is_alphabetic))
        });
        self.is_notice() && first.flat_map(|(_, node)| sentences_of(&node.name)).chain(in_title).any(notice)
    }

    /// By a provider's button, or by an address that is asked for first.
    fn offers_sign_in(&self) -> bool {
        let asks_identity = self.fields() == 1 && self.names_of(&["textbox"]).any(words::names_identity);
        self.is_notice()
            && (self.names_of(&["button", "link"]).any(words::offers_provider)
                || self.names_of(&["button"]).any(words::asks_to_sign_in)
                || (asks_identity && !self.commits()))
    }

    /// A form that saves or sends may ask for a password too.
    fn commits(&self) -> bool {
        self.names_of(&["button"]).any(label_commits)
    }

    fn is_sign_in_form(&self) -> bool {
        self.passwords() == 1
            && !self.commits()
            && self.fields() <= MAX_SIGN_IN_FIELDS
            && self.characters <= MAX_SIGN_IN_CHARACTERS
    }

    /// With a form or without, as where one signs in with a provider.
    fn is_headed_sign_in(&self) -> bool {
        self.characters <= MAX_SIGN_IN_CHARACTERS
            && self.fields() <= MAX_SIGN_IN_FIELDS
            && self.captions().into_iter().flat_map(sentences_of).any(words::asks_to_sign_in)
    }
}

impl Landing<'_> {
    pub fn serving(&self) -> Serving {
        let (content, status) = (Content::of(self.tree), self.document.status);
        let is_error = status.map_or(self.document.has_failed, |status| status >= 400);
        if self.is_challenge(&content, is_error) {
            Serving::Challenge
        } else if status == Some(401) || (status == Some(403) && content.passwords() > 0) {
            Serving::LoginWall
        } else if is_error {
            Serving::Error
        } else if self.is_consent_wall(&content) {
            Serving::ConsentWall
        } else if self.is_login_wall(&content) {
            Serving::LoginWall
        } else if self.is_not_found(&content) {
            Serving::NotFound
        } else {
            match self.tree {
                None => Serving::Unreadable,
                Some(tree) if tree.nodes.is_empty() => Serving::NothingActionable,
                Some(_) => Serving::Page,
            }
        }
    }

    /// A sign-in form at an address that does not say that it is one. It is a wall only if something else was expected.
    pub fn is_unnamed_sign_in(&self) -> bool {
        let content = Content::of(self.tree);
        !words::names_sign_in(self.requested) && (content.is_sign_in_form() || content.is_headed_sign_in())
    }

    pub fn was_sent_away(&self) -> bool {
        let (from, to) = (place_of(self.requested), place_of(&self.document.url));
        // As to the same page under a language.
        let is_prefixed = from.as_ref().zip(to.as_ref()).is_some_and(|((host, path), (to_host, to_path))| {
            host == to_host && !path.is_empty() && to_path.ends_with(path)
        });
        let query_of = |url: &str| Url::parse(url).ok().and_then(|url| url.query().map(str::to_owned));
        (from != to && !is_prefixed)
            || (query_of(self.requested) != query_of(&self.document.url)
                && words::names_sign_in(&self.document.url))
    }

    fn is_challenge(&self, content: &Content, is_error: bool) -> bool {
        let is_named = self.was_sent_away() && words::names_challenge(&self.document.url);
        let texts = content.nodes.iter().filter(|node| node.role != "link").map(|node| node.name.as_str());
        let shows = texts.chain([content.title]).any(words::speaks_of_challenge)
            || self.loaded.iter().any(|url| words::is_challenge_vendor(url));
        // A form may have a check in it, and the check's own address is the page that was meant.
        let is_whole = is_error || (content.fields() == 0 && !words::names_challenge(self.requested));
        content.nodes.len() <= MAX_CHALLENGE_NODES && content.is_notice() && (is_named || (shows && is_whole))
    }

    fn is_consent_wall(&self, content: &Content) -> bool {
        let asks = content.is_notice()
            && content.names_of(&["button"]).next().is_some()
            && content.names_of(&TEXT_ROLES).any(words::speaks_of_consent)
            && self.is_to_return();
        self.was_sent_away()
            && !words::names_consent(self.requested)
            && (asks || words::names_consent(&self.document.url))
    }

    fn is_login_wall(&self, content: &Content) -> bool {
        if words::names_sign_in(self.requested) {
            return false;
        }
        if !self.was_sent_away() {
            let is_private = words::names_private_page(self.requested);
            return (is_private && content.is_headed_sign_in())
                || (content.announces(words::denies_access) && !words::names_error_page(self.requested));
        }
        let is_on_the_way = words::names_sign_in(&self.document.url) || self.is_to_return();
        let has_controls = content.names_of(&["textbox", "button", "link"]).next().is_some();
        content.is_sign_in_form()
            || content.is_headed_sign_in()
            || (content.offers_sign_in()
                && place_of(self.requested).is_some_and(|(_, path)| !path.is_empty()))
            || content.announces(words::denies_access)
            || (is_on_the_way && (content.passwords() > 0 || (content.is_notice() && has_controls)))
    }

    /// The new address carries the old one, to come back to.
    fn is_to_return(&self) -> bool {
        let (Ok(from), Ok(to)) = (Url::parse(self.requested), Url::parse(&self.document.url)) else {
            return false;
        };
        let path = from.path().trim_end_matches('/');
        !path.is_empty()
            && to.query_pairs().any(|(name, value)| words::is_return_parameter(&name) && value.contains(path))
    }

    fn is_not_found(&self, content: &Content) -> bool {
        let is_named = self.was_sent_away() && words::names_error_page(&self.document.url);
        !words::names_error_page(self.requested)
            && (content.announces(words::says_not_found) || (is_named && content.is_notice()))
    }
}

impl Serving {
    pub fn warning(self) -> Option<&'static str> {
        Some(match self {
            Self::Page => return None,
            Self::Error => "An error page answered.",
            Self::NotFound => "The app's own \"not found\" view answered: check the path, or sign in.",
            Self::Challenge => "A bot challenge answered. For your own site, try --stealth or --connect.",
            Self::LoginWall => "A login wall answered: sign in, or load a saved login.",
            Self::ConsentWall => "A page that asks for consent answered: answer it, or load a saved login.",
            Self::NothingActionable => "The page shows nothing yet: `wait` for its content.",
            Self::Unreadable => "The page could not be read: try `inspect`.",
        })
    }
}

/// The whole text, and each of its sentences.
fn sentences_of(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive(['.', '!']).chain([text])
}

/// A change of scheme, `www.` or a trailing slash leads to the same place.
pub(super) fn place_of(url: &str) -> Option<(String, String)> {
    let url = Url::parse(url).ok()?;
    let route = url.fragment().filter(|fragment| fragment.starts_with(['/', '!'])).unwrap_or_default();
    let route = route.trim_start_matches('!').split('?').next().unwrap_or_default();
    Some((
        url.host_str()?.trim_start_matches("www.").to_owned(),
        format!("{}{route}", url.path().trim_end_matches('/')).trim_end_matches('/').to_owned(),
    ))
}

#[cfg(test)]
mod tests {
    use pageglass_model::tree::Uid;

    use super::*;

    /// Each line is a role and a name, and is indented by its depth.
    fn serving(from: &str, to: &str, title: &str, outline: &str) -> Serving {
        let node = |line: &str| {
            let (role, name) = line.trim_start().split_once(' ').unwrap_or((line.trim_start(), ""));
            let (role, states) = match role {
                "password" => ("textbox", vec!["type=password".into()]),
                role => (role, Vec::new()),
            };
            let (depth, role, name) = (line.len() - line.trim_start().len(), role.into(), name.into());
            Node { uid: Uid(1), depth, role, name, states, value: String::new(), url: None }
        };
        let tree =
            Tree { nodes: outline.lines().map(node).collect(), title: title.into(), ..Tree::default() };
        let whole =
            |url: &str| if url.starts_with('/') { format!("http://shop.test{url}") } else { url.into() };
        let document =
            ShownDocument { url: whole(to), status: Some(200), has_failed: false, redirects: Vec::new() };
        Landing { requested: &whole(from), document: &document, tree: Some(&tree), loaded: &[] }.serving()
    }

    const FORM: &str = "heading Tervetuloa\ntextbox Sähköposti\npassword Salasana\nbutton Jatka";

    #[test]
    fn a_sign_in_is_a_wall_wherever_it_was_not_asked_for() {
        let provider = "heading Hej\nbutton Fortsæt med Google";
        for (from, to, outline) in [
            ("/orders", "/portti", FORM),
            ("/", "/login", FORM),
            ("/orders", "https://sso.other.test/u/identifier?state=1", "heading Hej\ntextbox E-mail"),
            ("/orders", "/start?returnTo=%2Forders", provider),
            ("/#/orders", "/#/signin", provider),
            ("/orders", "/s/start", "heading Welcome back\nbutton Continue with Google"),
            ("/orders", "/konto/start", "heading Willkommen\ntextbox E-Mail-Adresse\nbutton Weiter"),
            ("/orders", "/enter", "password Password\nbutton Log in\npassword Password\nbutton Register"),
            ("/orders", "/orders", "heading Your session has expired. Sign in again\npassword Password"),
            ("/index.php?page=orders", "/index.php?page=login", FORM),
            ("/dashboard", "/dashboard", "heading Sign in to continue\nbutton Continue with Google"),
            ("/team", "/team", "heading 403 Forbidden\ntext Ask your administrator."),
        ] {
            assert_eq!(serving(from, to, "Shop", outline), Serving::LoginWall, "{from} to {to}");
        }
        let article =
            format!("banner\n textbox User\n password Password\nheading News\ntext {}", "word ".repeat(50));
        for (from, to, outline) in [
            ("/portti", "/portti", FORM),
            ("/portti", "/fi/portti/", FORM),
            ("/login", "/auth/start", FORM),
            ("/signup", "/accounts/new", FORM),
            ("/", "/", "heading Sign in\ntextbox User\npassword Password"),
            ("/settings", "/settings", "heading Your password\npassword New password"),
            ("/settings", "/settings/security", "textbox Email\npassword Password\nbutton Save"),
            ("/old", "/letter", "heading Our letter\ntextbox Email\nbutton Subscribe"),
            ("/old", "/news", &article),
            ("/old", "/new?from=/old", "heading New\ntext It has moved."),
        ] {
            assert_eq!(serving(from, to, "Shop", outline), Serving::Page, "{from} to {to}");
        }
    }

    #[test]
    fn a_view_that_says_not_found_is_not_the_page() {
        for outline in [
            "navigation\n link Home\nmain\n heading 404\n heading This page could not be found.",
            "heading Acme\nheading Oops! Page not found\nlink Back",
            "heading Unexpected Application Error!\nheading 404 Not Found",
            "text Seite nicht gefunden",
            "heading Sorry, we couldn’t find that page",
            "heading Product not found",
            "heading Oops! That page can’t be found.",
            "heading Sorry, this page isn't available.",
            "text 404\nheading Looks like you are lost",
            "heading Nothing to see here!\ntext The page you are looking for does not exist.",
            "heading Oups ! Cette page n'existe pas",
            "heading Diese Seite gibt es leider nicht\ntext Fehler 404",
            "heading ページが見つかりません",
        ] {
            assert_eq!(serving("/lamps", "/lamps", "Shop", outline), Serving::NotFound, "{outline}");
            assert_eq!(serving("/404.html", "/404.html", "Shop", outline), Serving::Page, "{outline}");
        }
        assert_eq!(serving("/lamps", "/lamps", "Not found | Shop", "heading Hm"), Serving::NotFound);
        for outline in [
            "heading How we redesigned our 404 page\ntext It was time.",
            "heading Search\ntext No results found",
            "heading Orders\nheading 404\ntext orders this week",
            "text Open tickets\nheading 404\ntext Closed",
            "heading Search\ntext User not found",
            "heading Error 404 explained",
            "heading Lost and found",
            &format!("heading 404 Not Found\ntext {}", "The status says that. ".repeat(40)),
        ] {
            assert_eq!(serving("/lamps", "/lamps", "Shop", outline), Serving::Page, "{outline}");
        }
    }

    #[test]
    fn a_redirect_to_a_question_about_cookies_is_a_wall() {
        let asking = "heading Before you continue\ntext We use cookies.\nbutton Accept all";
        assert_eq!(serving("/lamps", "/consent", "Shop", asking), Serving::ConsentWall);
        assert_eq!(serving("/lamps", "/gate?continue=/lamps", "Shop", asking), Serving::ConsentWall);
        assert_eq!(serving("/consent", "/consent", "Shop", asking), Serving::Page);
        assert_eq!(serving("/old", "/new", "Shop", asking), Serving::Page);
    }

    #[test]
    fn a_challenge_is_short_and_stands_alone() {
        let check = "heading Bestätigen Sie, dass Sie ein Mensch sind";
        assert_eq!(serving("/lamps", "/lamps", "Shop", check), Serving::Challenge);
        assert_eq!(serving("/lamps", "/captcha?to=1", "Shop", "img Code\ntextbox Code"), Serving::Challenge);
        assert_eq!(serving("/captcha", "/captcha", "Shop", check), Serving::Page);
        let essay = format!("heading Prove that you are human\ntext {}", "So they ask. ".repeat(60));
        assert_eq!(serving("/essay", "/essay", "Blog", &essay), Serving::Page);
    }
}
