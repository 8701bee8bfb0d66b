//! Dates as people spell them.

use super::tag_pair::offset_of;
use crate::diagnostics::Topic;
use crate::game::{Date, Tags};
use crate::notation::{ParseWarning, excerpt};

/// What the dates of a file show about `01/02/2024`: whether one has had a day above 12 first, and
/// whether one has had it second. Dates with other separators are taken for other writers'.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct DateOrder([[bool; 2]; 3]);

impl DateOrder {
    /// Learns from the `Date`, `EventDate` and like tags in some text.
    pub(crate) fn learn(&mut self, text: &[u8]) {
        for value in values(text, b"Date \"") {
            if let [Part::Number(first), Part::Number(second), Part::Year(year)] = parts(value)[..] {
                let seen = &mut self.0[separator(value)];
                seen[0] |= first > 12 && Date::new(year, second, first).is_some();
                seen[1] |= second > 12 && Date::new(year, first, second).is_some();
            }
        }
    }

    /// Whether the header of a game has a date that starts with its day and month, in some order.
    pub(crate) fn concerns(header: &[u8]) -> bool {
        values(header, b"[Date \"")
            .any(|value| matches!(parts(value)[..], [Part::Number(_), Part::Number(_), Part::Year(_)]))
    }

    fn is_day_first(self, text: &str) -> Option<bool> {
        let [day_first, month_first] = self.0[separator(text)];
        (day_first != month_first).then_some(day_first)
    }
}

/// The values that follow `opening` and are not in the standard's form.
fn values<'a>(text: &'a [u8], opening: &'a [u8]) -> impl Iterator<Item = &'a str> {
    let values = memchr::memmem::find_iter(text, opening).filter_map(|at| {
        let rest = &text[at + opening.len()..];
        str::from_utf8(&rest[..rest.iter().take(64).position(|&b| b == b'"')?]).ok()
    });
    values.filter(|value| Date::from_pgn(value).is_none())
}

fn separator(text: &str) -> usize {
    text.chars().find_map(|c| "/.-".find(c)).unwrap_or(2)
}

/// Puts the `Date` tag in the standard's form, with as much as is certain.
pub(super) fn tidy(tags: &mut Tags, section: &str, order: DateOrder, warnings: &mut Vec<ParseWarning>) {
    let Some(text) = tags.get("Date").filter(|text| Date::from_pgn(text).is_none() && !matches!(*text, "" | "?"))
    else {
        return;
    };
    let (shown, parts) = (excerpt(text), parts(text));
    let (date, reason) = match (&readings(&parts)[..], order.is_day_first(text)) {
        (&[date], _) => (Some(date), String::new()),
        (&[date, _], Some(true)) => (Some(date), ", since other dates of the file put the day first".to_owned()),
        (&[_, date], Some(false)) => (Some(date), ", since other dates of the file put the month first".to_owned()),
        (&[one, other], _) => (certain_part(&parts), format!(", since it may be {one} or {other}")),
        _ => (certain_part(&parts), ", since no more of it is certain".to_owned()),
    };
    let message = match date {
        Some(date) => {
            tags.rewrite("Date", &date.to_string());
            format!("date {shown:?} read as {date}{reason}")
        }
        None => format!("date {shown:?} cannot be read, and is kept as written"),
    };
    warnings.push(ParseWarning::new(Topic::Date, offset_of(section, "Date"), message));
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Year(u32),
    /// A decade or a century.
    Period(Date),
    Month(u32),
    /// A day or a month, 0 if unknown.
    Number(u32),
    /// A word such as "circa", after which not even the year is certain.
    Hedge,
    Other,
}

/// In English, German, French, Spanish, Italian, Dutch, Portuguese and Russian, without accents.
const MONTHS: [&str; 12] = [
    "january januar janner janvier enero gennaio januari janeiro ianvaria",
    "february februar fevrier febrero febbraio februari fevereiro fevralia",
    "march marz maerz mars marzo maart mrt marco marta",
    "april avril abril aprile aprelia",
    "may mai mayo maggio mei maio maia",
    "june juni juin junio giugno junho iiunia",
    "july juli juillet julio luglio julho iiulia",
    "august aout agosto augustus avgusta",
    "september septembre septiembre settembre setembro sentiabria",
    "october oktober octobre octubre ottobre outubro oktiabria",
    "november novembre noviembre novembro noiabria",
    "december dezember decembre diciembre dicembre dezembro dekabria",
];
const ROMAN_MONTHS: [&str; 12] = ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII"];
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday \
    montag dienstag mittwoch donnerstag freitag samstag sonntag lundi mardi mercredi jeudi vendredi samedi dimanche \
    lunes martes miercoles jueves viernes sabado domingo";

/// `None` for a word that says nothing of the date, such as a weekday.
fn part(written: &str) -> Option<Part> {
    let word = deunicode::deunicode(written).to_ascii_lowercase();
    let digits = ["st", "nd", "rd", "th", "er"].iter().find_map(|suffix| word.strip_suffix(suffix)).unwrap_or(&word);
    let abbreviates = |names: &str| word.len() >= 3 && names.split(' ').any(|name| name.starts_with(&word));
    let period = || {
        let year = word.strip_suffix("0s").map_or_else(|| word.replace('x', "?"), |decade| format!("{decade}?"));
        Date::from_pgn(&format!("{year}.??.??"))
    };
    let months: Vec<_> = (1..=12).filter(|&n| abbreviates(MONTHS[n - 1]) || ROMAN_MONTHS[n - 1] == written).collect();
    Some(match (digits.len(), digits.parse(), &months[..]) {
        (4, Ok(year), _) => Part::Year(year),
        (1 | 2, Ok(number), _) => Part::Number(number),
        (.., &[month]) => Part::Month(month as u32),
        (1 | 2, ..) if word.bytes().all(|b| b == b'?' || b == b'x') => Part::Number(0),
        _ if abbreviates(WEEKDAYS) || matches!(&*word, "of" | "the" | "at" | "de" | "del" | "den" | "le" | "g") => {
            return None;
        }
        _ if matches!(&*word, "c" | "ca" | "circa" | "about" | "around" | "before" | "after" | "um" | "vers") => {
            Part::Hedge
        }
        _ => period().map_or(Part::Other, |date| if date.is_known() { Part::Period(date) } else { Part::Year(0) }),
    })
}

/// The parts of a date, without any time of day and its zone.
fn parts(text: &str) -> Vec<Part> {
    let (mut parts, mut after_time) = (Vec::new(), false);
    for mut word in text.split('(').next().unwrap_or_default().split_whitespace().take(16) {
        let is_zone = word.starts_with(['+', '-', 'Z'])
            || word.starts_with(char::is_alphabetic) && part(word) == Some(Part::Other);
        if after_time && is_zone {
            continue;
        }
        if let Some(colon) = word.find(':').filter(|_| word.split(':').next().is_some_and(|hour| hour.len() != 4)) {
            word = word[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches('T');
            after_time = true;
        }
        if word.len() == 8 && word.bytes().all(|b| b.is_ascii_digit()) {
            parts.extend([&word[..4], &word[4..6], &word[6..]].into_iter().filter_map(part));
        } else {
            let pieces = word.split(|c: char| !c.is_alphanumeric() && c != '?' || "年月日".contains(c));
            parts.extend(pieces.filter(|piece| !piece.is_empty()).take(16).filter_map(part));
        }
    }
    parts
}

/// Of two readings, the first has the day first.
fn readings(parts: &[Part]) -> Vec<Date> {
    use Part::{Month, Number, Period, Year};
    let candidates = match *parts {
        [Period(date)] => return vec![date],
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

/// The year of a date with no single reading, if it has one year; and its month, if that is as plain.
fn certain_part(parts: &[Part]) -> Option<Date> {
    let years: Vec<_> = parts.iter().filter(|part| matches!(part, Part::Year(_) | Part::Period(_))).collect();
    let months: Vec<_> = parts.iter().filter(|part| matches!(part, Part::Month(_))).collect();
    match (&years[..], &months[..], parts) {
        _ if parts.contains(&Part::Hedge) => None,
        ([Part::Period(date)], ..) => Some(*date),
        ([Part::Year(year @ 1..=2200)], [Part::Month(month)], _)
        | (_, _, [Part::Year(year @ 1..=2200), Part::Number(month @ 1..=12), Part::Number(_)]) => {
            Date::new(*year, *month, 0)
        }
        ([Part::Year(year @ 600..=2200)], ..) => Date::new(*year, 0, 0),
        _ => None,
    }
}
