//! Dates of which any part may be unknown.

use std::fmt;

/// A date whose day, month or year may be unknown. Unknown parts sort first.
// Year, month and day in 14, 4 and 5 bits, 0 for unknown. The packing is file format.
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

    /// Reads the standard's form, `1851.06.??`. A part with any question mark is unknown.
    pub(crate) fn from_pgn(text: &str) -> Option<Date> {
        let part = |digits: &[u8]| {
            let number = digits.iter().try_fold(0, |n, &b| b.is_ascii_digit().then(|| n * 10 + u32::from(b - b'0')));
            number.or_else(|| digits.iter().all(|&b| b == b'?' || b.is_ascii_digit()).then_some(0))
        };
        match text.as_bytes() {
            bytes @ [_, _, _, _, b'.', _, _, b'.', _, _] => {
                Date::new(part(&bytes[..4])?, part(&bytes[5..7])?, part(&bytes[8..])?)
            }
            _ => None,
        }
    }

    /// The standard's form, in ASCII.
    pub(crate) fn to_pgn(self) -> [u8; 10] {
        let mut text = *b"????.??.??";
        for (part, places) in [(self.year(), 0..4), (self.month(), 5..7), (self.day(), 8..10)] {
            let Some(mut number) = part else { continue };
            for digit in text[places].iter_mut().rev() {
                (*digit, number) = (b'0' + (number % 10) as u8, number / 10);
            }
        }
        text
    }

    /// The year, if known.
    pub fn year(self) -> Option<u32> {
        Some(self.0 >> 9).filter(|&year| year > 0)
    }

    /// The month, if known.
    pub fn month(self) -> Option<u32> {
        Some(self.0 >> 5 & 15).filter(|&month| month > 0)
    }

    /// The day of the month, if known.
    pub fn day(self) -> Option<u32> {
        Some(self.0 & 31).filter(|&day| day > 0)
    }

    pub(crate) fn bits(self) -> u32 {
        self.0
    }

    /// An upper bound on the bits of the days that this date may stand for.
    pub(crate) fn latest_bits(self) -> u32 {
        self.0
            | if self.month().is_none() {
                511
            } else if self.day().is_none() {
                31
            } else {
                0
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
