//! Dates as people spell them.

use super::tag_pair::offset_of;
use crate::diagnostics::Topic;
use crate::game::{Date, Tags};
use crate::notation::{ParseWarning, excerpt};

/// Puts the `Date` tag in the standard's form if it has one reading, and else leaves it.
pub(super) fn tidy(tags: &mut Tags, section: &str, warnings: &mut Vec<ParseWarning>) {
    let Some(text) = tags.get("Date").filter(|text| Date::from_pgn(text).is_none() && !matches!(*text, "" | "?"))
    else {
        return;
    };
    let shown = excerpt(text);
    let message = match readings(text)[..] {
        [date] => {
            tags.rewrite("Date", &date.to_string());
            format!("date {shown:?} read as {date}")
        }
        [one, other] => format!("date {shown:?} may be {one} or {other}, and is kept as written"),
        _ => format!("date {shown:?} cannot be read, and is kept as written"),
    };
    warnings.push(ParseWarning::new(Topic::Date, offset_of(section, "Date"), message));
}

#[derive(Clone, Copy)]
enum Part {
    Year(u32),
    Month(u32),
    /// A day or a month, 0 if unknown.
    Number(u32),
}

fn part(word: &str) -> Option<Part> {
    const MONTHS: [&str; 12] = [
        "january",
        "february",
        "march",
        "april",
        "may",
        "june",
        "july",
        "august",
        "september",
        "october",
        "november",
        "december",
    ];
    let word = word.to_ascii_lowercase();
    let digits = ["st", "nd", "rd", "th"].iter().find_map(|suffix| word.strip_suffix(suffix)).unwrap_or(&word);
    match (digits.len(), digits.parse()) {
        (4, Ok(year)) => Some(Part::Year(year)),
        (1 | 2, Ok(number)) => Some(Part::Number(number)),
        (4, _) if word == "????" => Some(Part::Year(0)),
        (1 | 2, _) if word.bytes().all(|b| b == b'?' || b == b'x') => Some(Part::Number(0)),
        _ => MONTHS
            .iter()
            .position(|month| word.len() >= 3 && month.starts_with(&word))
            .map(|index| Part::Month(index as u32 + 1)),
    }
}

fn readings(text: &str) -> Vec<Date> {
    use Part::{Month, Number, Year};
    let mut text = text.trim();
    // A time of day follows a T or a space.
    if let Some(colon) = text.find(':') {
        text = text[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches('T');
    }
    let compact = text.len() == 8 && text.bytes().all(|b| b.is_ascii_digit());
    let words = match compact {
        true => vec![&text[..4], &text[4..6], &text[6..]],
        false => text.split(|c: char| !c.is_alphanumeric() && c != '?').filter(|word| !word.is_empty()).collect(),
    };
    let parts: Option<Vec<_>> = words.into_iter().map(part).collect();
    let candidates = match parts.unwrap_or_default()[..] {
        [Year(y)] => vec![(y, 0, 0)],
        [Year(y), Number(m) | Month(m)] | [Number(m) | Month(m), Year(y)] => vec![(y, m, 0)],
        [Year(y), Number(m) | Month(m), Number(d)]
        | [Number(d), Month(m), Year(y)]
        | [Month(m), Number(d), Year(y)] => vec![(y, m, d)],
        [Number(a), Number(b), Year(y)] if a == b || a == 0 => vec![(y, b, a)],
        [Number(a), Number(b), Year(y)] => vec![(y, b, a), (y, a, b)],
        _ => Vec::new(),
    };
    candidates.into_iter().filter_map(|(year, month, day)| Date::new(year, month, day)).collect()
}
