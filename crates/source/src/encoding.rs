//! A source file's bytes as text, and that text as the same bytes again.

use std::sync::LazyLock;

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};
use pageglass_model::text::pattern;
use regex::Regex;

/// A browser looks no further for the encoding's name.
const HEAD_BYTES: usize = 1024;
static DECLARATION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?i)(?:^@charset |<meta\s[^>]*charset\s*=\s*)["']?([\w:.-]+)"#));

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf16Le,
    Utf16Be,
    /// The legacy one that the file names.
    Named(&'static encoding_rs::Encoding),
    /// Read as Windows-1252, which has a letter for every byte, so a file in any other comes back unharmed too.
    Unnamed,
}

/// A byte-order mark stays in the text, since a patch must quote it. None for damaged UTF-16.
pub fn decode(bytes: &[u8]) -> Option<(String, Encoding)> {
    let (decoder, encoding) = match (bytes, str::from_utf8(bytes)) {
        (_, Ok(text)) => return Some((text.to_owned(), Encoding::Utf8)),
        ([0xff, 0xfe, ..], _) => (UTF_16LE, Encoding::Utf16Le),
        ([0xfe, 0xff, ..], _) => (UTF_16BE, Encoding::Utf16Be),
        _ => match in_named_encoding(bytes) {
            None => (WINDOWS_1252, Encoding::Unnamed),
            named => return named,
        },
    };
    Some((decoder.decode_without_bom_handling_and_without_replacement(bytes)?.into_owned(), encoding))
}

/// In Shift_JIS or Big5, half a letter may be the byte of a backslash or a brace.
fn in_named_encoding(bytes: &[u8]) -> Option<(String, Encoding)> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(HEAD_BYTES)]);
    let named = encoding_rs::Encoding::for_label(DECLARATION.captures(&head)?[1].as_bytes())?;
    let (text, encoding) =
        (named.decode_without_bom_handling_and_without_replacement(bytes)?, Encoding::Named(named));
    // Some letters have two codes, and a fix must not change a byte outside its edits.
    (encoding.encode(&text)? == bytes).then(|| (text.into_owned(), encoding))
}

impl Encoding {
    /// None if it lacks one of the letters.
    pub fn encode(self, text: &str) -> Option<Vec<u8>> {
        let in_legacy = |legacy: &'static encoding_rs::Encoding| {
            let (bytes, _, lacks_one) = legacy.encode(text);
            (!lacks_one).then(|| bytes.into_owned())
        };
        match self {
            Self::Utf8 => Some(text.into()),
            Self::Utf16Le => Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect()),
            Self::Utf16Be => Some(text.encode_utf16().flat_map(u16::to_be_bytes).collect()),
            Self::Named(named) => in_legacy(named),
            Self::Unnamed => in_legacy(WINDOWS_1252),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_comes_back_byte_for_byte() {
        let every_byte: Vec<u8> = (0..=255).collect();
        for bytes in
            [&b"\xef\xbb\xbfa\xc3\xa9\r\n"[..], b"\xff\xfea\0\xe9\0", b"\xfe\xff\0a\0\xe9", &every_byte]
        {
            let (text, encoding) = decode(bytes).unwrap();
            assert!(text.contains('a') && text.contains('é'), "{encoding:?}");
            assert_eq!(encoding.encode(&text).unwrap(), bytes);
        }
        assert_eq!((decode(b"\xff\xfea"), Encoding::Unnamed.encode("注")), (None, None));
    }

    #[test]
    fn a_file_is_read_in_the_encoding_that_it_names_if_that_loses_no_byte() {
        let read = |head: &str, letters: &[u8]| {
            let bytes = [head.as_bytes(), letters].concat();
            let (text, encoding) = decode(&bytes).unwrap();
            assert_eq!(encoding.encode(&text).unwrap(), bytes);
            (encoding != Encoding::Unnamed).then(|| text[head.len()..].to_owned())
        };
        let (sheet, page) =
            (r#"@charset "Shift_JIS";"#, r#"<META content="text/html; charset=windows-1251">"#);
        assert_eq!([read(sheet, b"\x95\x5c").unwrap(), read(page, b"\xf6").unwrap()], ["表", "ц"]);
        assert_eq!([read(sheet, b"\xed\x40"), read("<meta charset=utf-8>", b"\xe9")], [None, None]);
    }
}
