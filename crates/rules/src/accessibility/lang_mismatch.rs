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
        silent: "A few words, code, names, Latin filler, closely related languages, and languages that the detector does not know.",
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

fn other_language(Prose { lang, text, .. }: &Prose) -> Option<Lang> {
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
    (!are_kin && duel.lang() == found && duel.confidence() >= MIN_CONFIDENCE).then_some(found)
}
