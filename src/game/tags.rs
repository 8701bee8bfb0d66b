//! The tag pairs of a game.

use std::fmt;
use std::ops::Range;

use serde::{Serialize, Serializer};

use super::{Date, Outcome, RULES_TAG};
use crate::rules::Color;

/// The Seven Tag Roster in the standard's order (section 8.1.1), each with its unknown value.
pub(crate) const ROSTER: [(&str, &str); 7] = [
    ("Event", "?"),
    ("Site", "?"),
    ("Date", "????.??.??"),
    ("Round", "?"),
    ("White", "?"),
    ("Black", "?"),
    ("Result", "*"),
];

/// A name's place in the roster.
#[inline(always)]
pub(crate) fn roster_place(name: impl AsRef<[u8]>) -> Option<usize> {
    match name.as_ref() {
        b"Event" => Some(0),
        b"Site" => Some(1),
        b"Date" => Some(2),
        b"Round" => Some(3),
        b"White" => Some(4),
        b"Black" => Some(5),
        b"Result" => Some(6),
        _ => None,
    }
}

/// Servers mark a provisional rating with a `?` or a letter after it.
pub(crate) fn parse_rating(text: &str) -> Option<u16> {
    text.trim().trim_end_matches(['?', 'P', 'E']).parse().ok().filter(|&rating| rating > 0)
}

/// Tag pairs, in order. A name may occur more than once.
// One buffer for all the text: an import makes half a million of these a second.
#[derive(Clone, Default)]
pub struct Tags {
    text: String,
    /// Where each name and its value are.
    spans: Vec<[Range<usize>; 2]>,
}

impl Tags {
    pub(crate) fn with_capacity(tags: usize, bytes: usize) -> Tags {
        Tags { text: String::with_capacity(bytes), spans: Vec::with_capacity(tags) }
    }

    /// Tags whose names and values are parts of `text`.
    pub(crate) fn from_spans(text: &str, spans: Vec<[Range<usize>; 2]>) -> Tags {
        Tags { text: text.to_owned(), spans }
    }

    /// The first value of a tag.
    #[inline(always)]
    pub fn get(&self, name: &str) -> Option<&str> {
        self.find(name).map(|index| &self.text[self.spans[index][1].clone()])
    }

    /// Each name and value, in order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.spans.iter().map(|[name, value]| (&self.text[name.clone()], &self.text[value.clone()]))
    }

    pub(crate) fn len(&self) -> usize {
        self.spans.len()
    }

    #[inline(always)]
    fn find(&self, name: &str) -> Option<usize> {
        let text = self.text.as_bytes();
        self.spans.iter().position(|[span, _]| {
            span.end - span.start == name.len() && text[span.start..].starts_with(name.as_bytes())
        })
    }

    #[inline]
    fn append(&mut self, name: &str, value: &str) -> [Range<usize>; 2] {
        let start = self.text.len();
        self.text.push_str(name);
        self.text.push_str(value);
        [start..start + name.len(), start + name.len()..self.text.len()]
    }

    /// Adds a tag, even if there is one of that name.
    #[inline]
    pub(crate) fn push(&mut self, name: &str, value: &str) {
        let span = self.append(name, value);
        self.spans.push(span);
    }

    /// Replaces a tag's first value, or adds the tag.
    pub(crate) fn set(&mut self, name: &str, value: &str) {
        let span = self.append(name, value);
        match self.find(name) {
            Some(index) => self.spans[index] = span,
            None => self.spans.push(span),
        }
    }

    /// Removes every tag of this name.
    pub fn remove(&mut self, name: &str) {
        self.spans.retain(|[span, _]| self.text[span.clone()] != *name);
    }

    /// Replaces a tag's value, and keeps the old one as `Original<name>`.
    pub(crate) fn rewrite(&mut self, name: &str, value: &str) {
        if let Some(old) = self.get(name).filter(|&old| old != value).map(str::to_owned) {
            let original = format!("Original{name}");
            if self.get(&original).is_none() {
                self.push(&original, &old);
            }
        }
        self.set(name, value);
    }

    /// The roster, with unknown values where tags are missing, and then the other tags in order.
    pub(crate) fn in_export_order(&self) -> impl Iterator<Item = (&str, &str)> {
        let found = ROSTER.map(|(name, _)| self.find(name));
        let value = |index: usize| &self.text[self.spans[index][1].clone()];
        let roster =
            ROSTER.into_iter().zip(found).map(move |((name, unknown), index)| (name, index.map_or(unknown, value)));
        let others = self.iter().enumerate().filter(move |(index, _)| !found.contains(&Some(*index)));
        roster.chain(others.map(|(_, tag)| tag))
    }

    /// Each name once, in export order, with its values joined by line breaks.
    pub(crate) fn merged(&self) -> Vec<(&str, String)> {
        let mut merged: Vec<(&str, String)> = Vec::with_capacity(self.len());
        for (name, value) in self.in_export_order() {
            match merged.iter_mut().find(|(other, _)| *other == name) {
                Some((_, values)) => values.extend(["\n", value]),
                None => merged.push((name, value.to_owned())),
            }
        }
        merged
    }

    /// A player's rating, where the tag holds one.
    pub(crate) fn rating(&self, color: Color) -> Option<u16> {
        parse_rating(self.get(color.fold_wb("WhiteElo", "BlackElo"))?)
    }

    pub(crate) fn result(&self) -> Outcome {
        self.get("Result").and_then(Outcome::from_pgn).unwrap_or_default()
    }

    pub(crate) fn date(&self) -> Date {
        let known = |name| self.get(name).and_then(Date::from_pgn).filter(|date| date.is_known());
        known("Date").or_else(|| known("UTCDate")).unwrap_or_default()
    }

    /// Whether the `Rules` tag turns on an option.
    pub(crate) fn has_rule(&self, option: &str) -> bool {
        self.get(RULES_TAG)
            .is_some_and(|list| list.split([',', ';']).any(|rule| rule.trim().eq_ignore_ascii_case(option)))
    }

    /// `Tal - Botvinnik, World Championship 1960, 1-0`, as a book names a game; `None` if no player is known.
    pub(crate) fn citation(&self) -> Option<String> {
        let known = |name| self.get(name).filter(|&value| !matches!(value, "" | "?" | "*"));
        let event = known("Event").or(known("Site"));
        let year =
            self.date().year().map(|year| year.to_string()).filter(|year| !event.is_some_and(|it| it.contains(year)));
        let occasion = event.into_iter().chain(year.as_deref()).collect::<Vec<_>>().join(" ");
        let parts = [&self.title()?, &occasion, known("Result").unwrap_or_default()];
        Some(parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", "))
    }

    /// "White - Black", to name the game in a message.
    pub fn title(&self) -> Option<String> {
        let [white, black] = ["White", "Black"].map(|name| self.get(name).filter(|&value| value != "?"));
        white.or(black).map(|_| format!("{:.60} - {:.60}", white.unwrap_or("?"), black.unwrap_or("?")))
    }
}

/// Tags are equal when they export alike.
impl PartialEq for Tags {
    fn eq(&self, other: &Tags) -> bool {
        self.in_export_order().eq(other.in_export_order())
    }
}

impl Eq for Tags {}

impl fmt::Debug for Tags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

/// An object in export order. The values of a repeated tag are joined by line breaks.
impl Serialize for Tags {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.merged())
    }
}
