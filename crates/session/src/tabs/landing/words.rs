//! What walls and error views say, and what their addresses are called.

use std::sync::LazyLock;

use pageglass_model::text::pattern;
use percent_encoding::percent_decode_str;
use regex::Regex;
use url::Url;

macro_rules! matcher {
    ($(#[$meta:meta])* $visibility:vis $name:ident, $($part:expr),+) => {
        $(#[$meta])*
        $visibility fn $name(text: &str) -> bool {
            static PATTERN: LazyLock<Regex> = LazyLock::new(|| pattern(&["(?i)", $($part),+].concat()));
            PATTERN.is_match(text.trim())
        }
    };
}

/// What may stand before a notice, which is otherwise the whole of its sentence.
const APOLOGY: &str = r"^(?:(?:wh?oo+ps|oo+ps|o?ups|hoppla|uh.oh|hm+|sorry|we.re sorry|d[ée]sol[ée]|leider|http|error|fehler|erreur|errore|erro|but|it looks like)[\s[:punct:]–—·]*)*";
const BREAK: &str = r"[\s[:punct:]–—·。]*";
const IS_MISSING: &str = r"(?:(?:was |is )?not found|(?:could ?n.t|can(?:not|.t)) be found|does ?n.t exist|no longer exists|is ?n.t available|is no longer available)";

matcher!(
    pub says_not_found,
    APOLOGY,
    r"(?:404(?: error)?|(?:404(?: error)?",
    BREAK,
    r")?(?:(?:\S+ ){0,3}",
    IS_MISSING,
    r"|(?:we )?(?:could ?n.t|can(?:not|.t)) (?:seem to )?find (?:that|this|the|what) .{0,40}",
    r"|the page you.{0,30} ",
    IS_MISSING,
    r".{0,40}|no such (?:page|route)|unknown (?:page|route)|(?:there.s )?nothing here",
    r"|(?:\S+ ){0,4}(?:nicht gefunden(?: werden)?|existiert (?:leider )?nicht|gibt es (?:leider )?nicht(?: mehr)?|introuvable|non trouvée?|n.existe pas",
    r"|no encontrad[ao]|no existe|não encontrad[ao]|non trovat[ao]|niet gevonden|hittades inte|ikke funn?d?et|ei löytynyt|nenalezena|bulunamadı|не найден[аоы]?)",
    r"|nie znaleziono strony|.{0,12}(?:見つかりません(?:でした)?|页面不存在|页面未找到|找不到(?:页面|頁面)|찾을 수 없습니다))(?:",
    BREAK,
    "404)?)",
    BREAK,
    "$"
);

matcher!(pub speaks_of_page, r"page|seite|p[áa]gina|sida|sivu|stron|страниц|ページ|页面|404");

matcher!(
    pub offers_provider,
    r"^(?:(?:sign|log) ?in|continue|anmelden|weiter|continuer|continuar) (?:with|mit|avec|con|com|via|using) (?:google|microsoft|apple|github|gitlab|facebook|okta|sso|saml|a passkey)",
    r"|single sign.on"
);

matcher!(pub names_identity, r"e-?mail|user ?name|benutzer|usuario|identifiant|correo|courriel");

matcher!(pub speaks_of_consent, r"cookie|consent|einwillig");

matcher!(
    pub denies_access,
    APOLOGY,
    r"(?:40[13]",
    BREAK,
    r")?(?:access denied|permission denied|forbidden|unauthori[sz]ed|not authori[sz]ed|(?:your )?session (?:has )?expired",
    r"|(?:authentication|login|sign.in) required|zugriff verweigert|accès refusé|acceso denegado)",
    BREAK,
    "$"
);

matcher!(
    pub asks_to_sign_in,
    r"^(?:(?:please|bitte|veuillez vous|you (?:must|need to)) )?(?:(?:sign|log)[ -]?(?:in|on)|anmelden|anmeldung|einloggen",
    r"|connexion|(?:se )?connecter|connectez-vous|iniciar? sesión|entrar|accedi|inloggen|logga in|zaloguj się|войти|вход",
    r"|ログイン|登录|登入|로그인)(?:(?: again)?\W*$| (?:to|with|required|first|bei|à|en) )"
);

matcher!(
    pub speaks_of_challenge,
    r"^just a moment(?:\.\.\.|…)$|attention required!|checking (?:your browser|if the site connection)|you(?: are|.re) (?:a )?human",
    r"|not a (?:ro)?bot\b|are you a (?:robot|human)|complete the security check|unusual traffic|human verification",
    r"|kein roboter|ein mensch sind|pas un robot|êtes (?:un )?humain|no (?:soy|eres) un robot|eres (?:un ser )?humano|не робот|人机验证"
);

matcher!(
    pub is_challenge_vendor,
    r"challenges\.cloudflare\.com/|captcha-delivery\.com/|hcaptcha\.com/|/recaptcha/api2/|captcha\.px-cdn\.net/|awswaf\.com/",
    "|/_Incapsula_Resource|/cdn-cgi/challenge-platform/h/"
);

matcher!(pub is_return_parameter, "^(?:next|continue|goto|dest|callback|return|redirect|came_from|back)");

matcher!(
    is_sign_in_word,
    r"^(?:(?:wp|user|admin)[-_])?(?:log[-_]?(?:in|on)|sign[-_]?(?:in|up|on)|sso|saml|oauth2?|auth(?:orize|enticate)?|register",
    r"|anmeld(?:en|ung)|connexion|iniciar-sesion|inloggen)(?:[-_]?(?:page|form))?$"
);
matcher!(is_sign_out_word, "^(?:log(?:ged)?|sign(?:ed)?)[-_]?(?:out|off)$|^(?:good)?bye$|^abgemeldet$");
matcher!(is_consent_word, "consent|^cookie[-_]?wall$|^zustimmung$|^privacy[-_]gate$");
matcher!(
    is_challenge_word,
    "^_*(?:(?:re|h|show|validate)?captcha|challenge|bot[-_]?check|verify[-_]?human)$"
);
matcher!(
    is_error_word,
    r"(?:^|[-_])(?:40[134]|not[-_]?found|forbidden|unauthori[sz]ed|access[-_]denied)(?:$|[-_])|^errors?$"
);
matcher!(
    is_private_word,
    "^(?:dashboard|settings|orders|billing|invoices|inbox|messages|profile|projects|reports|analytics|customers|users)$"
);

/// The first label of its host, the parts of its path and its route, and the values of its query.
fn has_word(url: &str, is_word: fn(&str) -> bool) -> bool {
    let Ok(url) = Url::parse(url) else { return false };
    let route = format!(
        "{}/{}",
        url.path(),
        url.fragment().unwrap_or_default().split('?').next().unwrap_or_default()
    );
    let route = percent_decode_str(&route).decode_utf8_lossy();
    url.host_str().unwrap_or_default().split('.').take(1).chain(route.split(['/', '.'])).any(is_word)
        || url.query_pairs().any(|(_, value)| is_word(&value))
}

pub fn names_sign_in(url: &str) -> bool {
    has_word(url, is_sign_in_word)
}

pub fn names_sign_out(url: &str) -> bool {
    has_word(url, is_sign_out_word)
}

pub fn names_consent(url: &str) -> bool {
    has_word(url, is_consent_word)
}

pub fn names_challenge(url: &str) -> bool {
    has_word(url, is_challenge_word)
}

pub fn names_error_page(url: &str) -> bool {
    has_word(url, is_error_word)
}

pub fn names_private_page(url: &str) -> bool {
    Url::parse(url).is_ok_and(|url| {
        url.path().split('/').chain(url.fragment().unwrap_or_default().split('/')).any(is_private_word)
    })
}
