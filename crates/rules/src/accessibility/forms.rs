//! What fields ask for, going by their names, against what their attributes say.

use std::sync::LazyLock;

use pageglass_model::artifact::Field;
use pageglass_model::{Category, Confidence, Need, Severity};
use regex::Regex;

use crate::{Docs, Evidence, Hit, Rule, pattern, words_of};

const FORMS: Rule = Rule { category: Category::Accessibility, needs: &[Need::Fields], ..Rule::USUAL };

pub static UNMASKED_PASSWORD: Rule = Rule {
    name: "form_unmasked_password",
    severity: Severity::Critical,
    docs: Docs {
        summary: "A field for a password is a plain text field.",
        why: "Anyone nearby can read it, and the browser keeps it among its suggestions.",
        silent: "Fields with a show-and-hide button or masked by CSS, and those for a hint, a code or a search.",
        bad: "<label>Password <input name=\"password\"></label>",
        good: "<label>Password <input name=\"password\" type=\"password\"></label>",
    },
    check: |evidence| each(evidence, unmasked),
    ..FORMS
};

pub static NO_AUTOCOMPLETE: Rule = Rule {
    name: "form_no_autocomplete",
    wcag: &["1.3.5"],
    docs: Docs {
        summary: "A field for a name, an address, an email, a phone or a card has no autocomplete attribute.",
        why: "The browser cannot reliably fill it in, which matters most to those who type with difficulty.",
        silent: "Fields outside a form, fields about someone or something else, and an explicit `autocomplete=\"off\"`.",
        bad: "<form><label>Email <input type=\"email\"></label></form>",
        good: "<form><label>Email <input type=\"email\" autocomplete=\"email\"></label></form>",
    },
    check: |evidence| each(evidence, unfilled),
    ..FORMS
};

pub static INACCESSIBLE_ERROR: Rule = Rule {
    name: "form_inaccessible_error",
    wcag: &["3.3.1"],
    docs: Docs {
        summary: "An error message shows beside a field, and nothing ties it to the field.",
        why: "A screen reader that reaches the field does not say what is wrong with it.",
        silent: "Messages named by aria-describedby or aria-errormessage or inside the label, hidden ones, and a form's summary.",
        bad: "<input id=\"zip\"><p class=\"error\">Enter five digits</p>",
        good: "<input id=\"zip\" aria-describedby=\"why\"><p id=\"why\" class=\"error\">Enter five digits</p>",
    },
    check: |evidence| each(evidence, untied),
    ..FORMS
};

pub static MISSING_REQUIRED: Rule = Rule {
    name: "form_missing_required",
    severity: Severity::Info,
    wcag: &["3.3.2"],
    docs: Docs {
        summary: "A field that must plainly be filled in has neither required nor aria-required.",
        why: "Its label has a star, or it is the email or password of a form that requires nothing. A screen reader does not say so.",
        silent: "Other fields, and those labelled optional.",
        bad: "<form><label>Name * <input></label></form>",
        good: "<form><label>Name * <input required></label></form>",
    },
    check: unrequired,
    ..FORMS
};

pub static NO_VALIDATION: Rule = Rule {
    name: "form_no_validation",
    severity: Severity::Info,
    wcag: &["3.3.1"],
    docs: Docs {
        summary: "A field for an email, a phone number or a web address takes any text.",
        why: "A slip is noticed only after the form is sent, and a phone shows the wrong keyboard.",
        silent: "Fields with a fitting type or a pattern, and forms whose `novalidate` leaves it to a script.",
        bad: "<form><label>Email <input name=\"email\" required></label></form>",
        good: "<form><label>Email <input name=\"email\" type=\"email\" required></label></form>",
    },
    check: |evidence| each(evidence, unvalidated),
    ..FORMS
};

static PASSWORD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^((your|enter|new|old|current|confirm|repeat|retype|user|login|account|admin|choose|a|the) )*(password|passwd|pwd|passwort|mot de passe|contraseña)( (confirm(ation)?|again|field|input|\d|required))*$",
    )
});
static MARKED: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)\*\s*:?\s*$|^\s*\*|\(required\)"));

/// Each `autocomplete` token, with the names that ask for it.
static PURPOSES: LazyLock<Vec<(&str, Regex)>> = LazyLock::new(|| {
    let names = [
        ("email", "e ?mail( address)?"),
        ("tel", "(tel|telephone|phone|mobile)( number)?"),
        ("given-name", "(first|given) ?name|fname"),
        ("family-name", "(last|family|sur) ?name|lname"),
        ("name", "full ?name|name"),
        ("street-address", "street( address)?|address( line)?( ?1)?"),
        ("postal-code", "zip( ?code)?|post(al)? ?code"),
        ("address-level2", "city|town"),
        ("cc-number", "(credit )?card ?number|cc ?(num|number)"),
        ("url", "url|website"),
    ];
    let whole = |names| {
        pattern(&format!(
            "^((your|enter|billing|shipping|contact|user|input) )*({names})( required| optional)?$"
        ))
    };
    names.into_iter().map(|(token, names)| (token, whole(names))).collect()
});

fn each(Evidence { capture, .. }: &Evidence, hit: fn(&Field) -> Option<Hit>) -> Vec<Hit> {
    capture.fields.items().iter().filter_map(hit).collect()
}

fn about(field: &Field, predicate: &str) -> Hit {
    Hit::on(&field.element, predicate)
        .data("input_name", field.name.as_str())
        .data("input_type", field.kind.as_str())
}

/// What a visitor reads decides. The name counts only where there is nothing to read.
fn asks_for(field: &Field, names: &Regex) -> bool {
    let label = words_of(&field.label);
    names.is_match(&label) || (label.is_empty() && names.is_match(&words_of(&field.name)))
}

fn purpose_of(field: &Field) -> Option<&'static str> {
    let by_type = PURPOSES.iter().take(2).find(|(token, _)| *token == field.kind);
    let by_name = PURPOSES.iter().find(|(_, names)| field.kind == "text" && asks_for(field, names));
    by_type.or(by_name).map(|(token, _)| *token)
}

fn unmasked(field: &Field) -> Option<Hit> {
    let is_declared = field.autocomplete.as_ref().is_some_and(|tokens| tokens.ends_with("-password"));
    let is_password = is_declared || asks_for(field, &PASSWORD) || PASSWORD.is_match(&words_of(&field.name));
    (field.kind == "text" && is_password && !field.can_be_masked)
        .then(|| about(field, "shows the password as it is typed").expected("type=\"password\""))
}

fn unfilled(field: &Field) -> Option<Hit> {
    static OTHERS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"\b(recipients?|friends?|invite\w*|colleagues?|their|to|b?cc|search|filter)\b")
    });
    let token = purpose_of(field).filter(|_| field.form.is_some() && field.autocomplete.is_none())?;
    let is_personal = token != "url"
        && (token == "cc-number" || !OTHERS.is_match(&words_of(&format!("{} {}", field.label, field.name))));
    let hit = about(field, "has no autocomplete")
        .expected(format!("autocomplete=\"{token}\""))
        .group("")
        .data("token", token);
    // A bare "Name" may be a project's.
    let is_doubtful = token == "name" && words_of(&field.label) == "name";
    is_personal.then(|| hit.confidence(if is_doubtful { Confidence::Low } else { Confidence::High }))
}

fn untied(field: &Field) -> Option<Hit> {
    let error = field.loose_error.as_ref()?;
    let hit = Hit::on(error, format!("is an error that nothing ties to {}", field.element.label))
        .subject(&field.element.subject)
        .related([&field.element])
        .expected("aria-describedby on the field names the message");
    Some(hit.data("input_name", field.name.as_str()).data("error_text", error.label.as_str()))
}

fn unrequired(Evidence { capture, .. }: &Evidence) -> Vec<Hit> {
    let fields = capture.fields.items();
    let is_needed = |field: &&Field| {
        let requires_nothing = fields.iter().all(|other| other.form != field.form || !other.is_required);
        let is_essential =
            matches!(&*field.kind, "email" | "password") && !field.label.to_lowercase().contains("optional");
        !field.is_required
            && field.form.is_some()
            && (MARKED.is_match(&field.label) || (is_essential && requires_nothing))
    };
    let hit = |field| {
        about(field, "is not marked as required").expected("required, or aria-required=\"true\"").group("")
    };
    fields.iter().filter(is_needed).map(hit).collect()
}

fn unvalidated(field: &Field) -> Option<Hit> {
    let kind = purpose_of(field).filter(|token| matches!(*token, "email" | "tel" | "url"))?;
    let form = field
        .form
        .as_ref()
        .filter(|_| field.kind == "text" && !field.has_pattern && !field.is_checked_by_script)?;
    Some(
        about(field, "takes any text")
            .expected(format!("type=\"{kind}\", or a pattern"))
            .related([form])
            .group(""),
    )
}
