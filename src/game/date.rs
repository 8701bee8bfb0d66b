//! Dates of which any part may be unknown.

use std::fmt;

/// A date whose day, month or year may be unknown. Unknown parts sort first.
///
/// One of which only the decade or the century is known, such as `185?.??.??`, has no
/// [`year`](Date::year), and sorts just after the first year of that period.
// Year, month and day in 14, 4 and 5 bits, 0 for unknown. A month of 13, 14 or 15 says that the last
// one, two or three digits of the year are unknown. The packing is file format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Date(u32);

impl Date {
    /// A date from its parts, each 0 if unknown; `None` if no calendar has it.
    pub fn new(year: u32, month: u32, day: u32) -> Option<Date> {
        let days = match month {
            // Old games carry Julian dates, so every fourth year leaps.
            2 => 28 + u32::from(year.is_multiple_of(4)),
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        };
        (year <= 9999 && month <= 12 && day <= days).then_some(Date(year << 9 | month << 5 | day))
    }

    /// Reads the standard's form, `1851.06.??`. A month or day with any question mark is unknown.
    pub(crate) fn from_pgn(text: &str) -> Option<Date> {
        let part = |digits: &[u8]| {
            let number = digits.iter().try_fold(0, |n, &b| b.is_ascii_digit().then(|| n * 10 + u32::from(b - b'0')));
            number.or_else(|| digits.iter().all(|&b| b == b'?' || b.is_ascii_digit()).then_some(0))
        };
        match text.as_bytes() {
            bytes @ [b'0'..=b'9', _, _, b'?', b'.', _, _, b'.', _, _] => {
                let known = bytes.iter().take_while(|b| b.is_ascii_digit()).count();
                let rest = Date::new(part(&bytes[known..4])?, part(&bytes[5..7])?, part(&bytes[8..])?)?;
                let (first, unknown) = (part(&bytes[..known])?, 4 - known as u32);
                Some(if first == 0 { rest } else { Date((first * 10_u32.pow(unknown)) << 9 | (12 + unknown) << 5) })
            }
            bytes @ [_, _, _, _, b'.', _, _, b'.', _, _] => {
                Date::new(part(&bytes[..4])?, part(&bytes[5..7])?, part(&bytes[8..])?)
            }
            _ => None,
        }
    }

    /// The standard's form, in ASCII.
    pub(crate) fn to_pgn(self) -> [u8; 10] {
        let mut text = *b"????.??.??";
        let year = Some(self.0 >> 9).filter(|&year| year > 0);
        for (part, places) in [(year, 0..4), (self.month(), 5..7), (self.day(), 8..10)] {
            let Some(mut number) = part else { continue };
            for digit in text[places].iter_mut().rev() {
                (*digit, number) = (b'0' + (number % 10) as u8, number / 10);
            }
        }
        text[4 - self.unknown_digits() as usize..4].fill(b'?');
        text
    }

    /// How many digits at the end of the year are unknown, where the first are known.
    fn unknown_digits(self) -> u32 {
        (self.0 >> 5 & 15).saturating_sub(12)
    }

    /// Whether the year is known, or at least its decade or century.
    pub fn is_known(self) -> bool {
        self.0 >> 9 > 0
    }

    /// The year, if known.
    pub fn year(self) -> Option<u32> {
        Some(self.0 >> 9).filter(|&year| year > 0 && self.unknown_digits() == 0)
    }

    /// The month, if known.
    pub fn month(self) -> Option<u32> {
        Some(self.0 >> 5 & 15).filter(|month| (1..=12).contains(month))
    }

    /// The day of the month, if known.
    pub fn day(self) -> Option<u32> {
        Some(self.0 & 31).filter(|&day| day > 0)
    }

    pub(crate) fn bits(self) -> u32 {
        self.0
    }

    /// A lower bound on the bits of the days that this date may stand for.
    pub(crate) fn earliest_bits(self) -> u32 {
        if self.unknown_digits() > 0 { self.0 & !511 } else { self.0 }
    }

    /// An upper bound on the bits of the days that this date may stand for.
    pub(crate) fn latest_bits(self) -> u32 {
        match (self.month(), self.day()) {
            (None, _) => (self.0 | 511) + ((10_u32.pow(self.unknown_digits()) - 1) << 9),
            (_, None) => self.0 | 31,
            _ => self.0,
        }
    }

    pub(crate) fn from_bits(bits: u32) -> Date {
        Date(bits)
    }
}

/// The standard's form, `1851.06.??`.
impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(str::from_utf8(&self.to_pgn()).map_err(|_| fmt::Error)?)
    }
}

#[test]
fn a_decade_or_a_century_is_a_range_of_years() {
    for (text, first, last) in [("185?.??.??", 1850, 1859), ("09??.??.??", 900, 999), ("1???.??.??", 1000, 1999)] {
        let date = Date::from_pgn(text).unwrap();
        assert_eq!((&*date.to_string(), date.year(), date.month(), date.is_known()), (text, None, None, true));
        let year = |year| Date::new(year, 0, 0).unwrap();
        assert_eq!((date.earliest_bits(), date.latest_bits()), (year(first).bits(), year(last).latest_bits()));
    }
    assert!(!Date::from_pgn("0???.??.??").unwrap().is_known());
}
