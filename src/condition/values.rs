//! The values that filters take, as people type them.

use std::ops::RangeInclusive;

use crate::game::{Date, Outcome};
use crate::notation::pgn;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum WantedResult {
    Is(Outcome),
    /// For the player named.
    Win,
    Loss,
}

pub(super) fn one_of<T: Copy, const N: usize>(value: &str, choices: [(&str, T); N]) -> Result<T, String> {
    let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(value));
    found.map(|&(_, choice)| choice).ok_or_else(|| format!("choose from {}", choices.map(|(name, _)| name).join(", ")))
}

pub(super) fn id_range(text: &str) -> Result<RangeInclusive<u64>, String> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.trim().parse(), last.trim().parse()) {
        (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("write ids as 7,20-25".to_owned()),
    }
}

pub(super) fn date(text: &str) -> Result<Date, String> {
    let part = |part: &str| if part == "??" { Some(0) } else { part.parse().ok() };
    let date = match text.split(['-', '.', '/']).map(part).collect::<Option<Vec<_>>>().as_deref() {
        Some(&[year]) => Date::new(year, 0, 0),
        Some(&[year, month]) => Date::new(year, month, 0),
        Some(&[year, month, day]) => Date::new(year, month, day),
        _ => None,
    };
    date.ok_or_else(|| "write a date as 2015, 2015-06 or 2015-06-30".to_owned())
}

pub(super) fn result(text: &str) -> Result<WantedResult, String> {
    use WantedResult::{Is, Loss, Win};
    if let Ok(("", outcome)) = pgn::result::marker(text) {
        return Ok(Is(outcome));
    }
    let words = [
        ("white", Is(Outcome::WhiteWins)),
        ("black", Is(Outcome::BlackWins)),
        ("draw", Is(Outcome::Draw)),
        ("win", Win),
        ("loss", Loss),
    ];
    one_of(text, words).map_err(|choices| format!("{choices}, 1-0, 0-1, 1/2-1/2, *"))
}

/// A short code stands for all that start with it, and `B90-99` for `B90-B99`.
pub(super) fn eco_range(text: &str) -> Result<RangeInclusive<String>, String> {
    let text = text.to_ascii_uppercase();
    let (first, last) = text.split_once(['-', '–']).unwrap_or((&text, &text));
    let letter = first.get(..1).filter(|_| last.starts_with(|c: char| c.is_ascii_digit())).unwrap_or_default();
    let range = format!("{:0<3}", first.trim())..=format!("{:9<3}", format!("{letter}{}", last.trim()));
    let is_code = |code: &String| matches!(code.as_bytes(), [b'A'..=b'E', b'0'..=b'9', b'0'..=b'9']);
    let sound = is_code(range.start()) && is_code(range.end()) && !range.is_empty();
    if sound { Ok(range) } else { Err("write codes from A00 to E99 as B90, B90-B99, B9 or B".to_owned()) }
}

/// `??`, `$4` or `4`.
pub(super) fn nag(text: &str) -> Result<u8, String> {
    let number = text.trim_start_matches('$').parse().ok();
    let glyph = || pgn::glyph(&format!("{text} ")).filter(|(sign, _)| *sign == text).map(|(_, nag)| nag);
    number.or_else(glyph).ok_or_else(|| "write a glyph such as ?? or +-, or its number as in $146".to_owned())
}
