//! What a query found in one game: the positions, the comments, and the game's place in the query's order.

use std::cmp::Reverse;
use std::fmt;

use foldhash::HashSet;

use super::Compiled;
use super::run::Note;
use crate::cold_sort::ColdSort;
use crate::game::{self, Game};

/// The comment at a matching position, as in CQL itself.
const MATCH_STRING: &str = "CQL";

/// One `sort` of a query.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct SortOrder {
    pub label: String,
    pub least_first: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum SortValue {
    Number(i64),
    Text(String),
}

impl fmt::Display for SortValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            SortValue::Number(number) => number.fmt(f),
            SortValue::Text(text) => text.fmt(f),
        }
    }
}

/// A game's value for one `sort`. The best is the least.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum SortField {
    Ascending(SortValue),
    Descending(Reverse<SortValue>),
    Missing,
}

/// A game's place in the order that a query's `sort` filters ask for. The least comes first.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct SortKey(Vec<SortField>);

impl SortKey {
    /// Bytes that sort as the keys do, or in `reverse`. Either way a game with no value comes last.
    pub(crate) fn to_bytes(&self, reverse: bool) -> Vec<u8> {
        let mut bytes = Vec::new();
        for field in &self.0 {
            let (value, descends) = match field {
                SortField::Ascending(value) => (value, reverse),
                SortField::Descending(Reverse(value)) => (value, !reverse),
                SortField::Missing => {
                    bytes.push(1);
                    continue;
                }
            };
            let ascending: Vec<u8> = match value {
                SortValue::Number(number) => (number ^ i64::MIN).to_be_bytes().into(),
                // UTF-8 has no byte 255, so this frees 0 to end the text.
                SortValue::Text(text) => text.bytes().map(|byte| byte + 1).chain([0]).collect(),
            };
            bytes.push(0);
            bytes.extend(ascending.into_iter().map(|byte| if descends { !byte } else { byte }));
        }
        bytes
    }
}

/// What a query found in a game that it matches.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Matches {
    /// The matching positions, as the number of moves before each. It is empty only with `matchcount 0`.
    pub plies: Vec<usize>,
    /// What [`Matches::mark`] writes, in order of ply: the sort values, a mark at each matching position, and the
    /// query's own comments.
    pub comments: Vec<(usize, String)>,
    /// The game's place in the query's order.
    pub sort_key: SortKey,
}

impl Matches {
    pub(super) fn new(query: &Compiled, plies: Vec<usize>, notes: Vec<Note>) -> Matches {
        let (header, mut own) = (&query.header, Vec::new());
        let mut fields = vec![SortField::Missing; query.sorts.len()];
        for note in notes {
            match note {
                Note::Comment { ply, text } => own.push((ply, text)),
                Note::Sort { key, value } => {
                    let least_first = query.sorts[key].least_first;
                    let field =
                        if least_first { SortField::Ascending(value) } else { SortField::Descending(Reverse(value)) };
                    fields[key] = field.min(fields[key].clone());
                }
            }
        }
        let values = query.sorts.iter().zip(&fields).filter_map(|(order, field)| match field {
            SortField::Ascending(value) | SortField::Descending(Reverse(value)) => {
                Some((0, format!("{}: {value}", if order.label.is_empty() { "sort" } else { &order.label })))
            }
            SortField::Missing => None,
        });
        let mark = if header.quiet { "" } else { header.match_string.as_deref().unwrap_or(MATCH_STRING) };
        let mut comments = Vec::from_iter(values.chain(plies.iter().map(|&ply| (ply, mark.to_owned()))).chain(own));
        let mut seen = HashSet::default();
        comments.retain(|comment| !header.silent && !comment.1.is_empty() && seen.insert(comment.clone()));
        comments.cold_sort_by_key(|(ply, _)| *ply);
        if header.sorts_by_count {
            fields.insert(0, SortField::Descending(Reverse(SortValue::Number(plies.len() as i64))));
        }
        Matches { plies, comments, sort_key: SortKey(fields) }
    }

    /// Writes the comments into the game that they were found in, but for those that it has already.
    pub fn mark(&self, game: &mut Game) {
        let last = game.mainline.moves.len();
        for (ply, text) in self.comments.iter().filter(|(ply, _)| *ply <= last) {
            game.mainline.annotate_if_new(*ply, &game::Note::Comment(text.clone()));
        }
    }
}
