//! Which of a page's links are left alone.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;
use url::Url;

use super::address::Address;
use super::words::{MAYBE_VERBS, is_order, is_view, label_acts, label_signs_out, words_in};

/// What the page says of a link, apart from its address.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct LinkSigns {
    /// Its text, its label and its title, those that it has.
    pub labels: Vec<String>,
    /// A script turns it into a request of another method.
    pub has_method: bool,
    pub confirms: bool,
    pub is_button: bool,
    pub is_nofollow: bool,
    /// By its classes or its icon's.
    pub looks_dangerous: bool,
    /// The number of the table row or list item that it is in.
    pub row: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Caution {
    /// Without credentials, a link must show that it acts.
    Anonymous,
    /// With them, a doubt is enough.
    SignedIn,
}

/// For each link of one page, why a request for it could do harm.
pub fn why_link_may_act(
    page: &Url,
    links: &[(&Url, &LinkSigns)],
    caution: Caution,
) -> Vec<Option<&'static str>> {
    let addresses: Vec<Address> = links.iter().map(|(url, _)| Address::of(url)).collect();
    if caution == Caution::Anonymous {
        return addresses.iter().zip(links).map(|(address, (_, signs))| evidence(address, signs)).collect();
    }
    let here = Address::of(page);
    let paths = addresses.iter().chain([&here]).map(Address::path).collect();
    let rows = row_actions(links, &addresses);
    let reason = |(index, (address, (_, signs))): (usize, (&Address, &(&Url, &LinkSigns)))| {
        evidence(address, signs).or_else(|| doubt(address, signs, rows.contains(&index), &paths))
    };
    addresses.iter().zip(links).enumerate().map(reason).collect()
}

fn evidence(address: &Address, signs: &LinkSigns) -> Option<&'static str> {
    let says = |test: fn(&str) -> bool| signs.labels.iter().any(|label| test(label));
    Some(match () {
        () if address.signs_out() || says(label_signs_out) => "it may sign out",
        () if signs.confirms => "it asks for a confirmation",
        () if signs.has_method => "it is a button in all but name",
        () if address.names_deed() => "its address says that it changes something",
        () if says(label_acts) && !address.is_in_manual() => "its text says that it changes something",
        () if address.has_token() => "its address holds a token",
        () => return None,
    })
}

fn doubt(
    address: &Address,
    signs: &LinkSigns,
    is_row_action: bool,
    paths: &HashSet<&[String]>,
) -> Option<&'static str> {
    let is_aimed = |label: &String| {
        let words = words_in(label);
        words.len() <= 4 && words.first().is_some_and(|word| MAYBE_VERBS.has(word))
    };
    // Such as "✓". An arrow or an eye leads to the record, and a number is its name.
    let is_symbol = |label: &String| {
        words_in(label).is_empty()
            && label.contains(|sign: char| {
                !sign.is_ascii() && !"→›»↗➜➡▶…👁🔍✎✏№".contains(sign) && sign != '\u{fe0f}'
            })
    };
    let is_wordless = !signs.labels.is_empty() && signs.labels.iter().all(is_symbol);
    let is_for_record = |label: &String| is_aimed(label) || is_wordless || address.is_named_by(label);
    Some(match () {
        () if signs.is_button => "it has a button's role",
        () if signs.is_nofollow => "it is marked nofollow",
        () if signs.looks_dangerous => "it is styled as a dangerous action",
        () if address.is_shaped_as_deed(&signs.labels.join(" "), paths) => {
            "its address is shaped like an action"
        }
        () if is_row_action || (signs.labels.iter().any(is_for_record) && !address.ids().is_empty()) => {
            "it may act on a record"
        }
        () if signs.labels.iter().any(|label| is_order(label)) && !address.is_in_manual() => {
            "its text may be an order"
        }
        () => return None,
    })
}

/// In any language, a link to a record bears that record's name. A link that acts on it has the same label
/// for each record, or follows the record's own link in its row.
fn row_actions(links: &[(&Url, &LinkSigns)], addresses: &[Address]) -> HashSet<usize> {
    let (mut by_label, mut first_in_row) = (HashMap::<_, Vec<(usize, &str)>>::new(), HashMap::new());
    let mut actions = HashSet::new();
    for (index, ((url, signs), address)) in links.iter().zip(addresses).enumerate() {
        let Some(&id) = address.ids().last() else { continue };
        let is_second = signs.row.is_some_and(|row| *first_in_row.entry((row, id)).or_insert(url) != url);
        if signs.labels.iter().flat_map(|label| words_in(label)).any(|word| is_view(&word)) {
            continue;
        }
        actions.extend(is_second.then_some(index));
        if let Some(label) = signs.labels.first() {
            by_label.entry(label).or_default().push((index, id));
        }
    }
    let repeated = by_label.into_values().filter(|same| same.iter().any(|(_, id)| *id != same[0].1));
    actions.extend(repeated.flatten().map(|(index, _)| index));
    actions
}

#[cfg(test)]
mod tests {
    use super::*;

    fn left(links: &[(&str, &str, Option<u32>)], caution: Caution) -> Vec<bool> {
        let link = |&(path, label, row): &(&str, &str, Option<u32>)| {
            let url: Url = format!("http://shop.test{path}").parse().unwrap();
            (url, LinkSigns { labels: vec![label.into()], row, ..LinkSigns::default() })
        };
        let owned: Vec<_> = links.iter().map(link).collect();
        let links: Vec<_> = owned.iter().map(|(url, signs)| (url, signs)).collect();
        why_link_may_act(&"http://shop.test/pantanir/9".parse().unwrap(), &links, caution)
            .iter()
            .map(Option::is_some)
            .collect()
    }

    #[test]
    fn what_says_that_it_acts_is_left_even_without_credentials() {
        for (path, label) in [
            ("/logout", ""),
            ("/users/sign_out", ""),
            ("/?do=logOff", ""),
            ("/bye", "Sign out"),
            ("/posts/3/delete", ""),
            ("/delete.php?id=7", ""),
            ("/orders/7/cancel", ""),
            ("/post.php?post=7&action=trash", ""),
            ("/posts/7/archive", ""),
            ("/cart/add/12", ""),
            ("/liste?loeschen=7", ""),
            ("/x?id=7&_wpnonce=ab12", ""),
            ("/#/items/4/remove", ""),
            ("/k/7", "Supprimer"),
        ] {
            assert_eq!(left(&[(path, label, None)], Caution::Anonymous), [true], "{path}");
        }
    }

    #[test]
    fn with_credentials_the_shape_of_an_action_is_enough_in_any_language() {
        for path in [
            "/pantanir/7/eyda",
            "/index.php?action=futa",
            "/orodha?futa=7",
            "/x.php?id=7&nini=futa",
            "/pantanir/9/eyda-pontun",
            "/cart/empty",
            "/inbox/mark-all-read",
        ] {
            assert_eq!(left(&[(path, "Futa", None)], Caution::SignedIn), [true], "{path}");
            assert_eq!(left(&[(path, "Futa", None)], Caution::Anonymous), [false], "{path}");
        }
        for link in [("/futa/7", "Futa", None), ("/e/7", "🗑", None), ("/servers/web1/reboot", "", None)] {
            assert_eq!(left(&[link], Caution::SignedIn), [true], "{link:?}");
        }
        let row = [("/agizo.php?id=7", "Agizo 7", Some(1)), ("/futa.php?id=7", "Futa", Some(1))];
        assert_eq!(left(&row, Caution::SignedIn), [false, true]);
        let repeated = [
            ("/futa/7", "Futa", None),
            ("/futa/8", "Futa", None),
            ("/a/7", "View", None),
            ("/a/8", "View", None),
        ];
        assert_eq!(left(&repeated, Caution::SignedIn), [true, true, false, false]);
    }

    #[test]
    fn ordinary_pages_are_reached_with_credentials_too() {
        for (path, label) in [
            ("/blog/outdoors", "Catalog outlet"),
            ("/docs/remove-a-user", "Remove a user"),
            ("/design-outline", ""),
            ("/orders/7", "Order 7"),
            ("/orders/7/invoice", "Invoice"),
            ("/orders/7/edit", "Edit"),
            ("/order.php?id=7", "Order 7"),
            ("/orders?page=2&sort=date", "Next"),
            ("/orders?status=cancelled", "Cancelled"),
            ("/bestellungen?seite=2", "Weiter"),
            ("/produkte?kategorie=lampen", "Lampen"),
            ("/index.php?action=view&id=3", "Lamp"),
            ("/products/12/blue-lamp", "Blue lamp"),
            ("/blog/2024/05/spring", "Spring"),
            ("/archive/2024", "2024"),
            ("/archive", "Archive"),
            ("/products/add", "Add a product"),
            ("/cancellation-policy", "Cancellation policy"),
            ("/how-to-cancel", "How to cancel"),
            ("/einstellungen", "Einstellungen"),
            ("/projects/12/milestones", "Milestones"),
            ("/purchase-orders", "Purchase orders"),
            ("/agizo/7", "→"),
            ("/agizo/7", "#7"),
        ] {
            assert_eq!(left(&[(path, label, None)], Caution::SignedIn), [false], "{path}");
        }
    }
}
