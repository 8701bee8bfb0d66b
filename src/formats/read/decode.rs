//! From bytes to text. Merged archives change encoding between games, so each game is judged alone.

use std::borrow::Cow;
use std::io::Read;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, ISO_8859_2, UTF_16BE, UTF_16LE, WINDOWS_1250, WINDOWS_1252, WINDOWS_1254, WINDOWS_1257};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::notation::ReadOptions;
use crate::{Error, Result};

/// The detector is slow, and has made up its mind long before this.
const MAX_EVIDENCE: usize = 16 << 10;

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

/// UTF-16 shows in its byte order mark, or in the zero byte of each ASCII character.
fn utf16(head: &[u8]) -> Option<&'static Encoding> {
    let mostly = |pair: fn(&[u8]) -> bool| {
        head.len() >= 8 && head.chunks_exact(2).filter(|&unit| pair(unit)).count() * 4 > head.len()
    };
    match head {
        [0xff, 0xfe, ..] => Some(UTF_16LE),
        [0xfe, 0xff, ..] => Some(UTF_16BE),
        _ if mostly(|unit| unit[0] >= b' ' && unit[1] == 0) => Some(UTF_16LE),
        _ if mostly(|unit| unit[0] == 0 && unit[1] >= b' ') => Some(UTF_16BE),
        _ => None,
    }
}

/// Text has few control bytes, NUL padding aside.
pub(super) fn looks_binary(head: &[u8]) -> bool {
    let controls = head.iter().filter(|&&b| b < b' ' && !matches!(b, 0 | b'\t'..=b'\r' | 0x1a | 0x1b)).count();
    utf16(head).is_none() && controls * 32 > head.len() && memchr::memmem::find(head, b"[Event \"").is_none()
}

/// Turns a stream into UTF-8 if it is in UTF-16 or in a `given` encoding. Any other passes through.
pub(super) fn transcode<'a>(
    stream: impl Read + 'a,
    head: &[u8],
    given: Option<&'static Encoding>,
) -> Box<dyn Read + 'a> {
    match given.or_else(|| utf16(head)) {
        Some(encoding) => {
            Box::new(DecodeReaderBytesBuilder::new().encoding(Some(encoding)).bom_override(true).build(stream))
        }
        None => Box::new(stream),
    }
}

fn legacy_lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|&b| b == b'\n' || b == b'\r').filter(|line| !is_utf8(line))
}

/// Whether a line is UTF-8, perhaps with a character cut short, as a field of limited length leaves it.
fn is_utf8(line: &[u8]) -> bool {
    let high = |bytes: &[u8]| bytes.iter().filter(|b| !b.is_ascii()).count();
    let (sound, broken) = line.utf8_chunks().fold((0, 0), |(sound, broken), chunk| {
        (sound + high(chunk.valid().as_bytes()), broken + chunk.invalid().len())
    });
    broken == 0 || sound >= 4 * broken
}

fn guess<'a>(texts: impl Iterator<Item = &'a [u8]>) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let mut budget = MAX_EVIDENCE;
    for line in texts.flat_map(legacy_lines) {
        detector.feed(&line[..line.len().min(budget)], false);
        budget = budget.saturating_sub(line.len());
        if budget == 0 {
            break;
        }
    }
    detector.guess(None, Utf8Detection::Deny)
}

/// Whole words of high bytes mean another alphabet; Latin has its accents one or two at a time.
fn is_another_alphabet(text: &[u8]) -> bool {
    let words = legacy_lines(text).flat_map(|line| line.split(|&b| b.is_ascii() && !b.is_ascii_alphabetic()));
    words.into_iter().any(|word| {
        word.len() >= 3
            && word.iter().all(|&b| !b.is_ascii())
            && word.iter().filter(|&&b| b >= 0xc0).count() >= 2
            && word.iter().any(|&b| b != word[0])
    })
}

/// Windows-1252 is so much the commonest that one letter is no reason to leave it: the guess must
/// change several, or make a letter of what would be a sign such as `³` within a word.
fn beats_western(guess: &'static Encoding, games: &[&[u8]]) -> bool {
    let decode = |encoding: &'static Encoding, b: u8| encoding.decode_without_bom_handling(&[b]).0.chars().next();
    let is_letter = |c: Option<char>| c.is_some_and(char::is_alphabetic);
    let pairs = games.iter().flat_map(|game| legacy_lines(game)).flat_map(|line| line.windows(3));
    let evidence = pairs.filter(|around| !around[1].is_ascii()).take(MAX_EVIDENCE).map(|around| {
        match (decode(WINDOWS_1252, around[1]), decode(guess, around[1])) {
            (western, guessed) if western == guessed || !is_letter(guessed) => 0,
            (western, _) if is_letter(western) => 1,
            _ => 3 * usize::from(around[0].is_ascii_alphabetic() || around[2].is_ascii_lowercase()),
        }
    });
    [WINDOWS_1250, ISO_8859_2, WINDOWS_1254, WINDOWS_1257].contains(&guess) && evidence.sum::<usize>() >= 3
}

/// The encodings of the games of one batch that are not UTF-8.
pub(super) struct Legacy {
    latin: &'static Encoding,
    other: &'static Encoding,
}

impl Legacy {
    /// One game is too little to judge by, so the games of each kind of alphabet are judged together.
    pub(super) fn detect<'a>(games: impl Iterator<Item = &'a [u8]>) -> Legacy {
        let (other, latin): (Vec<_>, Vec<_>) =
            games.filter(|game| str::from_utf8(game).is_err()).partition(|game| is_another_alphabet(game));
        let latin = Some(guess(latin.iter().copied())).filter(|&guess| beats_western(guess, &latin));
        Legacy { latin: latin.unwrap_or(WINDOWS_1252), other: guess(other.into_iter()) }
    }

    /// Decodes a game, and names the encoding. Lines that are UTF-8 stay so.
    pub(super) fn decode(&self, game: &[u8]) -> (String, &'static Encoding) {
        let encoding = if is_another_alphabet(game) { self.other } else { self.latin };
        let lines = game.split_inclusive(|&b| b == b'\n' || b == b'\r').map(|line| match str::from_utf8(line) {
            // In a double-byte encoding, or in Cyrillic, a short line can be UTF-8 by chance.
            Ok(text)
                if encoding == self.latin || line.is_ascii() || line.iter().filter(|b| !b.is_ascii()).count() > 4 =>
            {
                Cow::Borrowed(text)
            }
            Err(_) if is_utf8(line) => String::from_utf8_lossy(line),
            _ => encoding.decode_without_bom_handling(line).0,
        });
        (lines.collect(), if legacy_lines(game).next().is_some() { encoding } else { encoding_rs::UTF_8 })
    }
}
