//! A source file's bytes as text, and that text as the same bytes again.

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf16Le,
    Utf16Be,
    /// It has a letter for every byte, so a file in any other legacy encoding comes back unharmed too.
    Windows1252,
}

/// A byte-order mark stays in the text, since a patch must quote it. None for damaged UTF-16.
pub fn decode(bytes: &[u8]) -> Option<(String, Encoding)> {
    let (decoder, encoding) = match (bytes, str::from_utf8(bytes)) {
        (_, Ok(text)) => return Some((text.to_owned(), Encoding::Utf8)),
        ([0xff, 0xfe, ..], _) => (UTF_16LE, Encoding::Utf16Le),
        ([0xfe, 0xff, ..], _) => (UTF_16BE, Encoding::Utf16Be),
        _ => (WINDOWS_1252, Encoding::Windows1252),
    };
    Some((decoder.decode_without_bom_handling_and_without_replacement(bytes)?.into_owned(), encoding))
}

impl Encoding {
    /// None if it lacks one of the letters.
    pub fn encode(self, text: &str) -> Option<Vec<u8>> {
        match self {
            Self::Utf8 => Some(text.into()),
            Self::Utf16Le => Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect()),
            Self::Utf16Be => Some(text.encode_utf16().flat_map(u16::to_be_bytes).collect()),
            Self::Windows1252 => {
                let (bytes, _, lacks_one) = WINDOWS_1252.encode(text);
                (!lacks_one).then(|| bytes.into_owned())
            }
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
        assert_eq!((decode(b"\xff\xfea"), Encoding::Windows1252.encode("注")), (None, None));
    }
}
