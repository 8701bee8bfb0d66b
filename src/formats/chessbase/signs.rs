//! The figurines and Informator signs in comments.
//!
//! ChessBase's fonts draw them in place of some characters of Windows-1252, and its newer text has them as
//! private characters. Their meanings were found by the Scidb and cbvault projects.

use std::borrow::Cow;

use encoding_rs::Encoding;

use crate::formats::binary::bytes::before_zero;
use crate::formats::binary::text::{Encodings, as_utf8, tidy_comment};

/// A sign's private character, its byte, and what we write. The signs with no byte here have one that is also
/// common punctuation or a letter, such as a curly quote, and that is kept.
const SIGNS: [(char, Option<u8>, &str); 33] = [
    ('\u{e024}', Some(0xa2), "♔"),
    ('\u{e025}', Some(0xa3), "♕"),
    ('\u{e028}', Some(0xa4), "♘"),
    ('\u{e027}', Some(0xa5), "♗"),
    ('\u{e026}', Some(0xa6), "♖"),
    ('\u{e029}', Some(0xa7), "♙"),
    ('\u{e005}', Some(0x9e), "[#]"),
    ('\u{e00a}', Some(0xb1), "±"),
    ('\u{e01a}', Some(0xb5), "∓"),
    ('\u{e02f}', Some(0xb2), "⩲"),
    ('\u{e02e}', Some(0xb3), "⩱"),
    ('\u{e009}', Some(0xf7), "∞"),
    ('\u{e020}', Some(0xb9), "⌓"),
    ('\u{e013}', Some(0x82), "→"),
    ('\u{e012}', Some(0x83), "↑"),
    ('\u{e017}', Some(0x84), "⇆"),
    ('\u{e023}', Some(0x86), "○"),
    ('\u{e01d}', Some(0x87), "⊙"),
    ('\u{e021}', Some(0x99), "□"),
    ('\u{e01f}', Some(0xac), "⊥"),
    ('\u{e000}', None, "=∞"),
    ('\u{e00d}', None, "Δ"),
    ('\u{e00e}', None, "≪"),
    ('\u{e00f}', None, "≫"),
    ('\u{e018}', None, "⇔"),
    ('\u{e019}', None, "⇗"),
    ('\u{e01b}', None, "∟"),
    ('\u{e01c}', None, "⊕"),
    ('\u{e01e}', None, "⊞"),
    ('\u{e008}', None, "(passed pawn)"),
    ('\u{e001}', None, "(bishop pair)"),
    ('\u{e002}', None, "(opposite-coloured bishops)"),
    ('\u{e003}', None, "(same-coloured bishops)"),
];

/// The sign that a byte of a code page stands for. The same byte may be a letter or punctuation, in this code
/// page or in another, so what stands round it decides.
fn sign_at(text: &[u8], at: usize) -> Option<&'static str> {
    let byte = Some(text[at]).filter(|byte| !byte.is_ascii())?;
    let &(_, _, sign) = SIGNS.iter().find(|&&(_, other, _)| other == Some(byte))?;
    let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || *byte >= 0xc0;
    let (before, after) = (&text[..at], &text[at + 1..]);
    let in_word = before.last().is_some_and(is_letter) || after.first().is_some_and(is_letter);
    let word = &after[..after.iter().take(4).take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b':').count()];
    let names_square = word.windows(2).any(|pair| matches!(pair, [b'a'..=b'h', b'1'..=b'8']));
    let is_sign = match byte {
        0xa2..=0xa7 if names_square => true,
        // A sum of money, a section, or a Russian number.
        0xa3 | 0xa7 | 0xb9 if after.trim_ascii_start().first().is_some_and(u8::is_ascii_digit) => {
            byte == 0xb9 && after.iter().take(4).any(|&byte| byte == b'.')
        }
        _ => !in_word,
    };
    is_sign.then_some(sign)
}

/// The text without its signs, which would mislead a guess at its encoding.
pub(super) fn blanked(text: &[u8]) -> Cow<'_, [u8]> {
    if as_utf8(text).is_some() {
        return Cow::Borrowed(text);
    }
    (0..text.len()).map(|at| if sign_at(text, at).is_some() { b' ' } else { text[at] }).collect()
}

fn decode_code_page(text: &[u8], encoding: &'static Encoding) -> String {
    let (mut decoded, mut from) = (String::with_capacity(text.len()), 0);
    let signs = (0..text.len()).filter(|_| encoding.is_single_byte()).filter_map(|at| Some((at, sign_at(text, at)?)));
    for (at, sign) in signs.chain([(text.len(), "")]) {
        decoded.extend([&*encoding.decode_without_bom_handling(&text[from..at]).0, sign]);
        from = at + 1;
    }
    decoded
}

/// A comment, with its signs in Unicode.
pub(super) fn comment(bytes: &[u8], encodings: Encodings) -> String {
    let bytes = before_zero(bytes);
    let mut text = as_utf8(bytes).map_or_else(|| decode_code_page(bytes, (encodings.games)()), str::to_owned);
    if text.contains(|c| matches!(c, '\u{4}' | '\u{e000}'..='\u{e02f}')) {
        text = SIGNS.iter().fold(text.replace('\u{4}', "[#]"), |text, &(private, _, sign)| text.replace(private, sign));
    }
    tidy_comment(&text)
}

#[test]
fn a_byte_is_a_sign_only_outside_words() {
    use encoding_rs::{WINDOWS_1250, WINDOWS_1251, WINDOWS_1252};
    let cases: [(&[u8], _, &str); 7] = [
        (b"\xb912.\xa4bxd7\xb2 wins the \xa3 \x9e", WINDOWS_1252, "⌓12.♘bxd7⩲ wins the ♕ [#]"),
        (b"a prize of \xa3100 \x96 that\x92s all", WINDOWS_1252, "a prize of £100 – that’s all"),
        (b"\x84Sch\xf6n\x93, sagte er\r\n", WINDOWS_1252, "„Schön“, sagte er"),
        (b"\xa3\xf3d\x9f, bia\xb3e, \xa3d1", WINDOWS_1250, "Łódź, białe, ♕d1"),
        (b"\xf7\xf2\xee \xb9 9 \xa6e1\xf7", WINDOWS_1251, "что № 9 ♖e1∞"),
        ("\u{e028}f3\u{e02f} £ ž".as_bytes(), WINDOWS_1252, "♘f3⩲ £ ž"),
        (b"short\0leftovers", WINDOWS_1252, "short"),
    ];
    for (bytes, encoding, text) in cases {
        assert_eq!(comment(bytes, Encodings { names: encoding, games: &|| encoding }), text);
    }
}
