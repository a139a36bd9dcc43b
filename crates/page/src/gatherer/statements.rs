//! Finds `debugger` and `eval(` in JavaScript, outside its comments, strings and regular expressions.

use pageglass_model::artifact::HabitKind;

/// After these, a slash starts a regular expression.
const BEFORE_PATTERN: [&str; 8] = ["return", "typeof", "case", "in", "of", "void", "yield", "else"];

/// Each with its byte offset.
pub fn find(code: &str) -> Vec<(HabitKind, usize)> {
    let (bytes, mut found) = (code.as_bytes(), Vec::new());
    let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || b"_$#".contains(byte) || !byte.is_ascii();
    let past = |from: usize, end: &str| {
        code.get(from..).and_then(|rest| rest.find(end)).map_or(code.len(), |at| from + at + end.len())
    };
    // For each open brace, whether it interrupts a template.
    let (mut at, mut last, mut braces) = (0, "", Vec::new());
    while let Some(&byte) = bytes.get(at) {
        let start = at;
        at = match (byte, bytes.get(at + 1)) {
            (b'/', Some(b'/')) => past(at, "\n"),
            (b'/', Some(b'*')) => past(at + 2, "*/"),
            (b'/', _) if starts_pattern(last) => end_of_literal(bytes, at + 1, b'/'),
            (b'"' | b'\'', _) => end_of_literal(bytes, at + 1, byte),
            (b'`' | b'}', _) if byte == b'`' || braces.pop() == Some(true) => {
                let end = end_of_literal(bytes, at + 1, b'`');
                braces.extend((bytes.get(end - 1) == Some(&b'{')).then_some(true));
                end
            }
            _ if is_letter(&byte) => at + bytes[at..].iter().take_while(|byte| is_letter(byte)).count(),
            _ => at + 1,
        };
        let token = code.get(start..at).unwrap_or_default();
        braces.extend((token == "{").then_some(false));
        let next = || code[at..].trim_start().bytes().next();
        match token {
            _ if token.trim().is_empty() || token.starts_with("//") || token.starts_with("/*") => continue,
            "debugger" if last != "." && !matches!(next(), Some(b':' | b'(' | b'=')) => {
                found.push((HabitKind::Debugger, start))
            }
            "eval" if next() == Some(b'(') && is_call(code, start, last) => {
                found.push((HabitKind::Eval, start))
            }
            _ => {}
        }
        last = token;
    }
    found
}

fn starts_pattern(last: &str) -> bool {
    let is_operator = last.len() == 1
        && !last.starts_with(|letter: char| letter.is_alphanumeric() || ")]_$".contains(letter));
    last.is_empty() || is_operator || BEFORE_PATTERN.contains(&last)
}

/// Of the global function, and not the call or the definition of a method.
fn is_call(code: &str, start: usize, last: &str) -> bool {
    let is_global = ["window.", "globalThis.", "self."].iter().any(|owner| code[..start].ends_with(owner));
    let after_parameters = code[start..].split_once(')').map_or("", |(_, rest)| rest.trim_start());
    (last != "." || is_global) && last != "function" && !after_parameters.starts_with('{')
}

/// Just past its closing mark, or for a template past the `${` that interrupts it.
fn end_of_literal(bytes: &[u8], mut at: usize, mark: u8) -> usize {
    let mut is_in_class = false;
    while let Some(&byte) = bytes.get(at) {
        at += 1;
        match byte {
            b'\\' => at += 1,
            b'[' | b']' if mark == b'/' => is_in_class = byte == b'[',
            b'$' if mark == b'`' && bytes.get(at) == Some(&b'{') => return at + 1,
            b'\n' if mark != b'`' => break,
            _ if byte == mark && !is_in_class => break,
            _ => {}
        }
    }
    at.min(bytes.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn statements_are_found_wherever_code_can_stand() {
        for code in [
            "debugger",
            "a / b; debugger; c / d",
            "`a ${eval(b)} c`",
            "`${{}}`; window.eval(a)",
            "/['\"/]/.test(a) && eval (b)",
            "x = 'é\\''\ndebugger",
        ] {
            assert_eq!(find(code).len(), 1, "{code}");
        }
    }

    #[test]
    fn words_in_other_places_are_not() {
        let texts = [
            "// debugger",
            "/* eval(a) */",
            "'debugger' + \"eval(a)\"",
            "`${a} debugger`",
            "return /debugger/",
            "'\\é",
        ];
        let names = [
            "a.debugger = { debugger: 1 }",
            "math.eval(a); retrieval(a); $eval(a)",
            "class A { eval(b) {} }",
            "`",
            "/*",
        ];
        for code in texts.into_iter().chain(names) {
            assert_eq!(find(code), [], "{code}");
        }
    }
}
