//! What a label or a part of an address says.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::text::pattern;

/// A longer label is a title, which may speak of anything.
const MOST_LABEL_WORDS: usize = 5;
const MOST_UNSPACED_LETTERS: usize = 10;
const ACCENTED: &str = "àáâãäåăąạảçćčďèéêëěęìíîïıłñńňòóôõöőøřśšşșťţțùúûüůűủýźżžάέήίόύώ";
const UNACCENTED: &str = "aaaaaaaaaacccdeeeeeeiiiiilnnnooooooorsssstttuuuuuuuyzzzαεηιουω";

pub(super) struct List(LazyLock<HashSet<&'static str>>);

pub(super) static VERBS: List = List(LazyLock::new(|| listed(include_str!("verbs.txt"))));
pub(super) static MAYBE_VERBS: List = List(LazyLock::new(|| listed(include_str!("maybe-verbs.txt"))));
pub(super) static VIEWS: List = List(LazyLock::new(|| listed(include_str!("views.txt"))));

fn listed(file: &'static str) -> HashSet<&'static str> {
    file.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace).collect()
}

/// Thai, Chinese, Japanese and Korean join a verb to its object.
fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{e7f}' | '\u{3040}'..='\u{d7af}')
}

impl List {
    pub(super) fn has(&self, word: &str) -> bool {
        let is_phrase = word.contains(is_unspaced) && word.chars().count() <= MOST_UNSPACED_LETTERS;
        self.0.contains(word)
            || (is_phrase && self.0.iter().any(|own| own.starts_with(is_unspaced) && word.contains(own)))
    }

    /// A language puts its verb first or last.
    pub(super) fn has_an_end_of(&self, words: &[String]) -> bool {
        words.first().into_iter().chain(words.last()).any(|word| self.has(word))
    }
}

pub(super) fn is_view(word: &str) -> bool {
    VIEWS.has(word) || word.strip_suffix('s').is_some_and(|singular| VIEWS.has(singular))
}

/// Its first word gives an order, and is none of those that name a folder or a form as often.
pub(super) fn is_order(text: &str) -> bool {
    const PLACES: [&str; 14] = [
        "add",
        "archive",
        "done",
        "favorite",
        "favourite",
        "join",
        "spam",
        "start",
        "trash",
        "papierkorb",
        "corbeille",
        "papelera",
        "lixeira",
        "cestino",
    ];
    let words = words_in(text);
    let gives_order = |word: &String| MAYBE_VERBS.has(word) && !PLACES.contains(&word.as_str());
    words.len() <= 4
        && !is_topic(text)
        && (words.first().is_some_and(gives_order) || (words.len() > 1 && label_commits(text)))
}

/// In lower case, without accents or numbers. `deleteItem` is two.
pub(super) fn words_in(text: &str) -> Vec<String> {
    let (mut spaced, mut was_lower) = (String::new(), false);
    for letter in text.chars() {
        spaced.extend((was_lower && letter.is_uppercase()).then_some(' '));
        was_lower = letter.is_lowercase();
        let lower = letter.to_lowercase().next().unwrap_or(letter);
        let plain = ACCENTED.chars().zip(UNACCENTED.chars()).find(|(accented, _)| *accented == lower);
        spaced.push(plain.map_or(lower, |(_, plain)| plain));
    }
    // Vowel signs are not alphabetic, so a word ends only at what is known to end one.
    let ends_word = |letter: char| {
        (letter.is_ascii() && !letter.is_ascii_alphabetic())
            || letter.is_whitespace()
            || matches!(letter, '\u{a1}'..='\u{bf}' | '\u{2000}'..='\u{303f}' | '\u{fe00}'..='\u{ff20}' | '\u{1f000}'..)
    };
    spaced.split(ends_word).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

fn says(pattern: &Regex, text: &str) -> bool {
    pattern.is_match(&words_in(text).join(" "))
}

pub fn label_signs_out(text: &str) -> bool {
    static SIGNS_OUT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(log|sign) ?(out|off)\b|end ?session|abmelden|ausloggen|deconnexion|deconnecter|cerrar ?sesion|terminar sessao|uitloggen|afmelden|logg?a? u[td]\b|kirjaudu ulos|wyloguj|odhlasit|kijelentkezes|deconectare|disconnetti|dang xuat|^(salir|sair|esci|cikis( yap)?|keluar|выход)$|выйти|вийти|αποσυνδεση|تسجيل الخروج|התנתק|退出|登出|注销|ログアウト|로그아웃|ออกจากระบบ",
        )
    });
    says(&SIGNS_OUT, text)
}

pub fn label_signs_in(text: &str) -> bool {
    static SIGNS_IN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"\b(log|sign) ?(in|on)\b|authenticate|anmeld|einloggen|\bconnexion|\bconnecter|iniciar ?sess?(ion|ao)|\b(acceder|entrar|accedi|inloggen|logga in|zaloguj|logowanie|kirjaudu|logg? ind?|logg inn|bejelentkezes|autentificare|dang nhap|prihlasit|giris|masuk|войти|вход)\b|登录|登入|ログイン|로그인",
        )
    });
    says(&SIGNS_IN, text)
}

pub fn label_signs_up(text: &str) -> bool {
    static SIGNS_UP: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"sign ?up|regist|rejestr|\b(create|join|new password|change|reset|forgot|erstellen|creer|crear|criar)\b|inscri|cadastr|регистр|注册|登録|가입",
        )
    });
    says(&SIGNS_UP, text)
}

/// "How to cancel" and "Purchase orders" are about a deed, and are none.
pub(super) fn is_topic(text: &str) -> bool {
    static TOPIC: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"^(how|why|what|when|about|wie|warum|comment|como|come|hoe|jak|как)\b|^(purchase|refund|block|run|sync) (orders?|history|requests?|policy|editor|list|logs?)$",
        )
    });
    says(&TOPIC, text)
}

/// Whether a control or a link with this label says that it changes something.
pub fn label_acts(text: &str) -> bool {
    let words = words_in(text);
    let names_deed = VERBS.has_an_end_of(&words) || words.join(" ").contains("place order");
    label_signs_out(text) || (names_deed && words.len() <= MOST_LABEL_WORDS && !is_topic(text))
}

/// "Save" is no danger to a visitor's data as "Delete" is, but what a button of that name sends is a write.
pub fn label_commits(text: &str) -> bool {
    static COMMITS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"^(save|send|pay|confirm|subscribe|vote|like|publish|add to|(complete|submit) order|(order|book)( now)?$|speichern|senden|in den warenkorb|enregistrer|envoyer|commander|guardar|enviar|保存|送信|注文|下单)",
        )
    });
    let words = words_in(text).join(" ");
    let ends_word = |end: usize| !words[end..].starts_with(|letter: char| letter.is_ascii_alphabetic());
    // "Order 7" is a record's name.
    let is_name =
        matches!(&*words, "order" | "book") && text.contains(|letter: char| letter.is_ascii_digit());
    label_acts(text) || (!is_name && COMMITS.find(&words).is_some_and(|found| ends_word(found.end())))
}

/// Whether all that it says is that it closes something, or tells how. Only in a dialog is "Cancel" such a label.
pub fn label_dismisses(text: &str, is_in_dialog: bool) -> bool {
    static CLOSES: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"^(x|×|(close|dismiss|exit|leave|hide)( th(e|is))?( (dialog|modal|window|popup|menu|panel|banner|editor|overlay|drawer|search))?|skip|back|not now|(maybe )?later|no thanks|got it|help|how to .*|(dialog |fenster )?schlie(ss|ß)en|zuruck|fermer|cerrar|fechar|chiudi|sluiten|stang|lukk?|sulje|zamknij|zavrit|bezaras|inchide|kapat|tutup|закрыть|закрити|κλεισιμο|إغلاق|סגור|关闭|關閉|閉じる|닫기|ปิด)$",
        )
    });
    static CANCELS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"^(cancel|no|abbrechen|annuler|cancelar|annulla|annuleren|avbryt|anuluj|zrusit|iptal|batal|отмена|取消|キャンセル|취소)$",
        )
    });
    matches!(text.trim(), "✕" | "✖" | "✖️" | "⨯" | "╳" | "❌")
        || says(&CLOSES, text)
        || (is_in_dialog && says(&CANCELS, text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_accented_letter_has_its_plain_one() {
        assert_eq!(ACCENTED.chars().count(), UNACCENTED.chars().count());
        assert_eq!(words_in("Usuń żółć #7, deleteItem"), ["usun", "zolc", "delete", "item"]);
    }

    #[test]
    fn a_label_acts_by_its_verb_and_a_title_does_not() {
        for label in
            ["Delete all", "Bestellung stornieren", "🗑 Löschen", "注文を削除する", "Выйти", "Buy now"]
        {
            assert!(label_acts(label), "{label}");
        }
        for label in ["How to cancel", "Cancellation policy", "Archive", "Catalog outlet", "Deleted items"] {
            assert!(!label_acts(label), "{label}");
        }
    }

    #[test]
    fn a_button_commits_by_its_first_word() {
        assert!(["Pay 12 €", "Add to cart", "Order now"].into_iter().all(label_commits));
        assert!(
            !["Payments", "Order history", "Order 7", "Saved items", "Add"].into_iter().any(label_commits)
        );
    }

    #[test]
    fn only_a_whole_label_dismisses() {
        for label in ["Close", "×", "Schließen", "Close this dialog", "閉じる", "Cancel"] {
            assert!(label_dismisses(label, true), "{label}");
        }
        for label in ["Close account", "Cancel order", "Cancel", "OK", "Poista kaikki", ""] {
            assert!(!label_dismisses(label, false), "{label}");
        }
    }
}
