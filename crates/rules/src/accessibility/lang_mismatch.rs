use pageglass_model::artifact::Prose;
use pageglass_model::{Category, Confidence, Need};
use whatlang::{Detector, Lang, Script};

use crate::{Docs, Evidence, Hit, Rule};

pub static RULE: Rule = Rule {
    name: "lang_mismatch",
    category: Category::Accessibility,
    wcag: &["3.1.1", "3.1.2"],
    act: &["ucwvc8", "off6ek"],
    needs: &[Need::Prose],
    docs: Docs {
        summary: "The text of the page, of an element with `lang`, or of a long paragraph is plainly in another language than declared.",
        why: "A screen reader pronounces it by the wrong language's rules, and the browser hyphenates and translates it wrongly.",
        silent: "A few words, code, lists of names or labels, Latin filler, closely related languages, and languages that the detector does not know.",
        bad: "<html lang=\"en\"><p>Wir liefern alle Bestellungen innerhalb von zwei Tagen.</p>",
        good: "<html lang=\"de\"><p>Wir liefern alle Bestellungen innerhalb von zwei Tagen.</p>",
    },
    check,
    ..Rule::USUAL
};

const MIN_LETTERS: usize = 20;
/// From here on, the text may be in any language that the detector knows.
const LONG_LETTERS: usize = 200;
/// The detector's, once it has only the declared language and its own choice to choose from.
const MIN_CONFIDENCE: f64 = 0.99;
/// On a short text, a rare language wins by chance.
const COMMON: &str = "eng spa deu fra por ita nld pol tur vie ind swe rus cmn jpn kor ara hin tha heb ell";
/// Trigrams do not tell these apart reliably.
const KIN: [&str; 9] = [
    "dan nob swe",
    "ces slk",
    "hrv srp slv",
    "spa por cat",
    "ind jav",
    "afr nld",
    "cmn jpn",
    "hin mar nep",
    "bul mkd srp",
];

/// Names and labels have the letters of some language by chance, but no sentence goes without such words as these.
const SMALL_WORDS: [(Lang, &str); 11] = [
    (
        Lang::Eng,
        "the a an of and to in is are was were it for on with that this you your we our i my be at by from not or",
    ),
    (Lang::Spa, "el la los las de del y en un una que es son por para con no se su sus al lo tu más"),
    (
        Lang::Deu,
        "der die das den dem des und ist sind ein eine einen nicht mit von zu für auf im wir sie ich es ihre bei",
    ),
    (
        Lang::Fra,
        "le la les de des du et un une est sont que qui pour dans sur avec pas nous vous je il au aux en ce ne votre vos",
    ),
    (Lang::Por, "o a os as de do da dos das e em um uma que é são para com não no na se por seu sua"),
    (Lang::Ita, "il lo la i gli le di del della dei e è un una che per con non in sono si al da tuo nel"),
    (
        Lang::Nld,
        "de het een en van is zijn niet met voor op te dat die je wij we ik hij zij ze aan om naar uw",
    ),
    (Lang::Pol, "i w z na do nie się jest są to że o od po dla jak za przez oraz"),
    (Lang::Tur, "ve bir bu için ile de da çok daha en olarak değil ne her mi tüm gibi var"),
    (Lang::Ind, "dan yang di ke dari untuk dengan ini itu tidak adalah pada anda kami saya akan"),
    (Lang::Swe, "och i att det som en ett är på av för med inte till den vi du jag har om"),
];
/// Of prose, at least one word in so many is in lower case, and one in so many is small.
const MAX_WORDS_PER_LOWER_CASE: usize = 3;
const MAX_WORDS_PER_SMALL: usize = 25;
const MIN_WORDS: usize = 4;

/// With one sign of its own script in so many letters, a text is in that script.
const MAX_LETTERS_PER_SIGN: usize = 50;

fn check(Evidence { capture, .. }: &Evidence) -> Vec<Hit> {
    let mut hits: Vec<Hit> = Vec::new();
    let mut told = Vec::new();
    for prose in capture.prose.items() {
        // A paragraph adds nothing to the finding about all the text around it.
        let scope = (prose.element.handle.frame, &prose.lang);
        let Some(found) = other_language(prose).filter(|_| prose.declares || !told.contains(&scope)) else {
            continue;
        };
        told.push(scope);
        let (wcag, act): (_, &[&str]) = match (prose.is_root, prose.declares) {
            (true, _) => ("3.1.1", &["ucwvc8"]),
            (_, true) => ("3.1.2", &["off6ek"]),
            _ => ("3.1.2", &[]),
        };
        let hit = Hit::on(
            &prose.element,
            format!("is declared as {:?}, and reads as {}", prose.lang, found.eng_name()),
        );
        hits.push(
            hit.expected("a lang that names the text's language")
                .group(format!("{} {}", prose.lang, found.code()))
                .confidence(if letters_in(&prose.text) < LONG_LETTERS {
                    Confidence::Medium
                } else {
                    Confidence::High
                })
                .criteria(&[wcag], act)
                .data("declared", prose.lang.as_str())
                .data("detected", found.code()),
        );
    }
    hits
}

fn letters_in(text: &str) -> usize {
    text.chars().filter(|letter| letter.is_alphabetic()).count()
}

fn declared(tag: &str) -> Option<Lang> {
    let tag = tag.trim().to_lowercase();
    // It is a transcription.
    (!tag.contains("-latn")).then_some(())?;
    match tag.split('-').next()? {
        "zh" => Some(Lang::Cmn),
        "no" | "nn" => Some(Lang::Nob),
        "fa" => Some(Lang::Pes),
        primary => Lang::from_code(isolang::Language::from_639_1(primary)?.to_639_3()),
    }
}

/// Without addresses, file names and codes. Where most words have capitals they are names or labels, and go too.
fn words_of_prose(text: &str) -> Vec<&str> {
    let is_code = |letter: char| letter.is_ascii_digit() || "@./_=".contains(letter);
    let words =
        text.split_whitespace().map(|word| word.trim_matches(|letter: char| letter.is_ascii_punctuation()));
    let mut words: Vec<&str> =
        words.filter(|word| letters_in(word) > 0 && !(word.is_ascii() && word.contains(is_code))).collect();
    let is_lower = |word: &&str| !word.starts_with(char::is_uppercase);
    if words.iter().copied().filter(is_lower).count() * MAX_WORDS_PER_LOWER_CASE < words.len() {
        words.retain(is_lower);
    }
    words
}

fn has_sentences_of(language: Lang, words: &[&str]) -> bool {
    let Some((_, known)) = SMALL_WORDS.iter().find(|(one, _)| *one == language) else { return true };
    let lower = words.iter().map(|word| word.to_lowercase());
    let mut small: Vec<String> = lower.filter(|word| known.split(' ').any(|one| one == word)).collect();
    let is_frequent = small.len() * MAX_WORDS_PER_SMALL >= words.len();
    small.sort_unstable();
    small.dedup();
    // A "de" or a "van" alone is a part of names.
    is_frequent && words.len() >= MIN_WORDS && (small.len() > 1 || words.len() < 3 * MIN_WORDS)
}

fn other_language(Prose { lang, text, .. }: &Prose) -> Option<Lang> {
    let words = words_of_prose(text);
    let text = &words.join(" ");
    let (declared, letters) = (declared(lang)?, letters_in(text));
    // Names and terms in Latin letters soon outnumber the signs of Chinese, Japanese or Korean around them.
    let foreign = text.chars().filter(|letter| letter.is_alphabetic() && *letter > '\u{24f}').count();
    let is_mixed = !Script::Latin.langs().contains(&declared)
        && foreign * MAX_LETTERS_PER_SIGN > letters
        && foreign * 2 < letters;
    if letters < MIN_LETTERS || is_mixed {
        return None;
    }
    let common = COMMON.split(' ').filter_map(Lang::from_code).chain([declared, Lang::Lat]).collect();
    let detector = if letters < LONG_LETTERS { Detector::with_allowlist(common) } else { Detector::new() };
    let found = detector.detect_lang(text).filter(|found| ![declared, Lang::Lat].contains(found))?;
    let are_kin = KIN.iter().any(|family| family.contains(declared.code()) && family.contains(found.code()));
    let duel = Detector::with_allowlist(vec![declared, found]).detect(text)?;
    let is_plain = duel.lang() == found && duel.confidence() >= MIN_CONFIDENCE;
    (!are_kin && is_plain && has_sentences_of(found, &words)).then_some(found)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::element;

    fn on_english_page(text: &str) -> Option<Lang> {
        let (element, lang) = (element("html"), "en".into());
        other_language(&Prose { element, lang, text: text.into(), is_root: true, declares: true })
    }

    #[test]
    fn names_labels_and_addresses_are_in_no_language() {
        for text in [
            &"Antonio Rossi Giovanna Conti Alessandro Bianchi Lorenzo di Ferrari ".repeat(5),
            &"giovanna.conti@posta.it alessandro_bianchi lorenzo ferrari marcello bellini ".repeat(5),
            "Иван Петров Мария Соколова Алексей Смирнов",
            "Open drawer Open drawer Drawer test",
            "Dialog openen Dialog openen",
        ] {
            assert_eq!(on_english_page(text), None, "{text}");
        }
    }

    #[test]
    fn a_sentence_is_in_its_language_among_any_names() {
        let german = "Wir liefern alle Bestellungen innerhalb von zwei Tagen.";
        assert_eq!(on_english_page(german), Some(Lang::Deu));
        let italian =
            "Spediamo tutti gli ordini entro due giorni, e la consegna è gratuita per i nostri clienti.";
        let names = "John Smith Mary Brown ".repeat(20);
        assert_eq!(on_english_page(&format!("{italian} {names}")), Some(Lang::Ita));
        assert_eq!(
            on_english_page("我们会在两天之内发出所有的订单，并且为老客户免费送货上门。"),
            Some(Lang::Cmn)
        );
    }
}
