//! From bytes to text, by `chardetng` and `encoding_rs`.

use std::borrow::Cow;
use std::io::Read;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::notation::ReadOptions;
use crate::{Error, Result};

/// The detector's hint, a Western European domain. The standard's encoding is Latin-1 (section 4.1),
/// and a game has too few accents to tell it from the other Latin encodings.
pub(crate) const WESTERN: &[u8] = b"fr";

/// Decodes bytes as their byte order mark says, or else in the likeliest encoding, and names that.
pub fn decode(bytes: &[u8]) -> (Cow<'_, str>, &'static str) {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let (text, encoding, _) = detector.guess(Some(WESTERN), Utf8Detection::Allow).decode(bytes);
    (text, encoding.name())
}

/// Turns a stream into UTF-8 if it has a UTF-16 byte order mark or a `given` encoding. Any other passes through.
pub(super) fn transcode(stream: impl Read, given: Option<&'static Encoding>) -> impl Read {
    DecodeReaderBytesBuilder::new().encoding(given).bom_override(true).utf8_passthru(given.is_none()).build(stream)
}

/// The encoding that the options name, if they name one.
pub(crate) fn given(options: &ReadOptions) -> Result<Option<&'static Encoding>> {
    let find = |label: &str| {
        // The standard's labels have no such short forms, but people type them.
        let label = label.to_ascii_lowercase().replace("latin-", "latin").replace("utf16", "utf-16");
        Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            Error::Invalid(format!("unknown encoding {label:?}; try utf-8, windows-1252, windows-1251 or utf-16le"))
        })
    };
    options.encoding.as_deref().map(find).transpose()
}
