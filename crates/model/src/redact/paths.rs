//! Tokens in the path of an address, as in a link that resets a password. Ids, slugs and hashed files are none.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::text::pattern;

const MIN_ANNOUNCED_LENGTH: usize = 12;
/// Random ids of records and builds are shorter, unless they follow their collection's name.
const MIN_BARE_LENGTH: usize = 24;
const MIN_LENGTH_IN_COLLECTION: usize = 40;

static PATH: LazyLock<Regex> = LazyLock::new(|| pattern(r"(://[^/\s]+)?(/[\w.~%=+:@!/#-]{14,})"));
static ANNOUNCES: LazyLock<Regex> = LazyLock::new(|| {
    words(
        "tokens?|secret|reset|password|recover(y)?|invit[a-z]*|verif[a-z]*|confirm|activat[a-z]*|magic|unsubscribe|passwort|einladung|reinitialis[a-z]*|restablecer|recuperar|convite",
    )
});
/// These lead to a record's id as often as to a token.
static MAY_ANNOUNCE: LazyLock<Regex> = LazyLock::new(|| {
    words(
        "secrets|(api)?keys?|confirmation|best(ae|a)tig[a-z]*|shared?|auth|login|signin|sso|session|(web)?hooks?",
    )
});
static COLLECTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^(\w{2,}s|user|profile|account|customer|product|item|order|post|article|project|doc|node|video)$",
    )
});
static RECORD_ID: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^([0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}|[0-9a-f]{24}|[0-9A-Z-]+|[a-z]{2,8}_[A-Za-z0-9]{14,26})$",
    )
});
static TITLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([A-Z][a-z]+|\d+)+$"));
static ASSET: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\.([cm]?[jt]sx?|vue|svelte|astro|s?css|map|wasm|html?|svg|png|jpe?g|gif|webp|avif|ico|woff2?|[ot]tf|mp[34]|webm)(:\d+)*$|/(_next|_nuxt|assets|static|node_modules|\.pageglass)/",
    )
});
/// Our own replies and runs name files and folders, which must stay usable.
static FOLDER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^/(tmp|home|Users|var|private|root|mnt|opt|srv|run|nix|builds?|work(space)?s?)/")
});

/// A part of a path that has one of these among its few words.
fn words(any: &str) -> Regex {
    pattern(&format!("(?i)^([a-z]+[_-]){{0,2}}({any})([_-][a-z]+){{0,2}}$"))
}

fn is_word_or_number(piece: &str) -> bool {
    // As in `oauth2Callback`.
    let piece = &piece.replacen(|letter: char| letter.is_ascii_digit(), "", 1);
    let word = piece.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let capitals = word.chars().skip(1).filter(char::is_ascii_uppercase).count();
    let is_plain =
        word.chars().all(char::is_alphabetic) && (capitals * 4 <= word.len() || capitals + 1 == word.len());
    piece.len() <= 3 || (is_plain && piece.len() - word.len() <= 10)
}

fn is_token(part: &str, before: &[&str]) -> bool {
    if part.len() < MIN_ANNOUNCED_LENGTH
        || part.contains('%')
        || part.split(['-', '_', '.', '+', ':', '@']).all(is_word_or_number)
    {
        return false;
    }
    // A user's id may stand between: `/reset/MQ/TOKEN`.
    let is_name = |earlier: &&&str| {
        earlier.len() > 2 && earlier.chars().all(|letter| matches!(letter, 'a'..='z' | '-' | '_'))
    };
    let name = before.iter().rev().take(2).find(is_name).or(before.last()).copied().unwrap_or_default();
    if ANNOUNCES.is_match(name) {
        return true;
    }
    if RECORD_ID.is_match(part) {
        return false;
    }
    if MAY_ANNOUNCE.is_match(name) {
        return true;
    }
    let is_in_collection = before.last().is_some_and(|name| COLLECTION.is_match(name));
    let least = if is_in_collection { MIN_LENGTH_IN_COLLECTION } else { MIN_BARE_LENGTH };
    // A slug may end in its record's id.
    let is_slug = part.split('-').filter(|piece| piece.len() > 3 && is_word_or_number(piece)).count() > 1;
    let has = |kind: fn(&u8) -> bool| part.bytes().filter(kind).count() > 1;
    part.len() >= least
        && !is_slug
        && !TITLE.is_match(part)
        && !part.contains('.')
        && has(u8::is_ascii_uppercase)
        && has(u8::is_ascii_lowercase)
        && has(u8::is_ascii_digit)
}

/// Where the tokens are, in any text that holds addresses or paths.
pub(super) fn tokens_in(text: &str) -> Vec<Range<usize>> {
    let mut tokens = Vec::new();
    for found in PATH.captures_iter(text) {
        let Some(path) = found.get(2) else { continue };
        let written = path.as_str().trim_end_matches(['.', ':', '!']);
        // Base64 has slashes too.
        let is_inside_word = text[..path.start()].ends_with(|letter: char| letter.is_alphanumeric())
            && !text[..path.start()].rsplit([' ', '"']).next().is_some_and(is_host);
        let is_no_address = found.get(1).is_none() && (FOLDER.is_match(written) || is_inside_word);
        if is_no_address || ASSET.is_match(written) {
            continue;
        }
        let (parts, mut start): (Vec<&str>, _) = (written.split(['/', '#']).collect(), path.start());
        for (index, part) in parts.iter().enumerate() {
            tokens.extend(is_token(part, &parts[..index]).then_some(start..start + part.len()));
            start += part.len() + 1;
        }
    }
    tokens
}

fn is_host(word: &str) -> bool {
    word.contains(['.', ':']) && !word.contains([';', '/']) || word == "localhost"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_is_known_by_what_leads_to_it_or_by_its_randomness() {
        for (before, token, after) in [
            ("http://shop.test/reset-password/", "9f8e7d6c5b4a39281706", "?next=1"),
            ("GET /accounts/reset/MQ/", "c3k2ab-0f1e2d3c4b5a6978", "/ failed"),
            ("localhost:3000/invite/", "3f2b8c1e-7a4d-4e9b-b1c2-5d6e7f8a9b0c", ""),
            ("/#/verify/", "Zq8xA1b2C3d4E5", ""),
            ("https://shop.test/salasana/", "Zq8xK3mP9vT2wY7bN4cR6dF1", "/uusi"),
        ] {
            let text = format!("{before}{token}{after}");
            let found: Vec<&str> = tokens_in(&text).into_iter().map(|span| &text[span]).collect();
            assert_eq!(found, [token]);
        }
    }

    #[test]
    fn ids_slugs_hashed_files_and_folders_are_none() {
        for text in [
            "/orders/3f2b8c1e-7a4d-4e9b-b1c2-5d6e7f8a9b0c",
            "/commit/8f989cb0b01b134f162e13d2971aacfb6f48f989",
            "/users/Zq8xK3mP9vT2wY7bN4cR6dF1aB3c",
            "/user/Zq8xK3mP9vT2wY7bN4cR6dF1aB3c",
            "/auth/users/3f2b8c1e-7a4d-4e9b-b1c2-5d6e7f8a9b0c",
            "/order-confirmation/3f2b8c1e-7a4d-4e9b-b1c2-5d6e7f8a9b0c",
            "/buy/price_1MoBy5LkdIwHu7ixZhnattbh",
            "/login/oauth2Callback",
            "/p/01ARZ3NDEKTSV4RRFFQ69G5FAV",
            "/auth/two-factor-setup-2024",
            "/wiki/Top10LampsOf2024ForSmallRooms",
            "/wiki/Apollo_11_Lunar_Module_Eagle",
            "/blog/Top-10-Lamps-Of-2024-a1B2c3D4e5",
            "/auth/index-B3kz9QxL2mNp.js:12:3",
            "/_next/data/Zq8xK3mP9vT2wY7bN4cR6dF1/cart.json",
            "/tmp/reset-token/a1b2c3d4e5f6a7b8",
            "data:image/png;base64,iVBOR/Zq8xK3mP9vT2wY7bN4cR6dF1/AAAA",
        ] {
            assert!(tokens_in(text).is_empty(), "{text}");
        }
    }
}
