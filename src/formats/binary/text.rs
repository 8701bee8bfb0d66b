//! Text in a database. Neither program states an encoding, and one file may hold UTF-8 beside a code page.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

use crate::formats::read::WESTERN;

/// The detector is slow, so it sees no more than this.
const MAX_SAMPLE: usize = 16 << 10;

/// Text that is not UTF-8, gathered to tell its encoding.
#[derive(Default)]
pub(crate) struct TextSample(Vec<u8>);

impl TextSample {
    pub(crate) fn is_enough(&self) -> bool {
        self.0.len() >= MAX_SAMPLE
    }

    pub(crate) fn add(&mut self, text: &[u8]) {
        if !self.is_enough() && as_utf8(text).is_none() {
            self.0.extend(text.iter().take(MAX_SAMPLE).chain(b"\n"));
        }
    }

    pub(crate) fn encoding(&self) -> &'static Encoding {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&self.0, false);
        detector.guess(Some(WESTERN), Utf8Detection::Deny)
    }
}

/// The text, if it is UTF-8. A field of limited length may end inside a character, which is dropped.
#[inline]
pub(crate) fn as_utf8(bytes: &[u8]) -> Option<&str> {
    match str::from_utf8(bytes) {
        Ok(text) => Some(text),
        Err(cut) if cut.error_len().is_none() => {
            str::from_utf8(&bytes[..cut.valid_up_to()]).ok().filter(|text| !text.is_ascii())
        }
        Err(_) => None,
    }
}

/// The encodings of the text that is not UTF-8. Each is asked for only when such text is met.
#[derive(Clone, Copy)]
pub(crate) struct Encodings<'a> {
    /// Of the files of names.
    pub names: &'static Encoding,
    /// Of the text that is stored with the games.
    pub games: &'a dyn Fn() -> &'static Encoding,
}

impl Encodings<'_> {
    #[inline]
    pub(crate) fn name<'b>(&self, bytes: &'b [u8]) -> Cow<'b, str> {
        as_utf8(bytes).map_or_else(|| self.names.decode_without_bom_handling(bytes).0, Cow::Borrowed)
    }

    #[inline]
    pub(crate) fn game_text<'b>(&self, bytes: &'b [u8]) -> Cow<'b, str> {
        as_utf8(bytes).map_or_else(|| (self.games)().decode_without_bom_handling(bytes).0, Cow::Borrowed)
    }
}

/// A comment as the PGN reader would give it: trimmed, with line feeds and no other control characters.
pub(crate) fn tidy_comment(text: &str) -> String {
    let is_stray = |c: char| c.is_control() && c != '\n' && c != '\t';
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace(is_stray, " ");
    text.trim().lines().map(str::trim_end).collect::<Vec<_>>().join("\n")
}
