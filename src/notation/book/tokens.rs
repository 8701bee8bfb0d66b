//! Move numbers, moves and what trails them, as rows of tables and sentences of notes print them.

use super::page::footnote_key;
use crate::notation::Constraints;
use crate::notation::constraints::{Action, Terms};
use crate::notation::descriptive::{Vocabulary, parse_move, remains_of_move};
use crate::notation::parsed_line::Printed;
use crate::notation::text::offset_in;
use crate::rules::Role;

/// A printed move and what is attached to it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cell<'a> {
    pub printed: Printed<'a>,
    pub nag: Option<u8>,
    /// Of a footnote.
    pub key: Option<&'a str>,
    /// `(best)`, `Good`, `and wins`.
    pub remark: &'a str,
}

impl<'a> Cell<'a> {
    /// The place of a move that is damaged, or missing if the text is empty.
    pub(super) fn unreadable(text: &'a str, offset: usize) -> Cell<'a> {
        let printed = Printed { text, offset, constraints: Constraints::new(Action::Unreadable) };
        Cell { printed, nag: None, key: None, remark: "" }
    }

    pub(super) fn is_readable(&self) -> bool {
        self.printed.constraints.action != Action::Unreadable
    }
}

/// The moves under one number.
#[derive(Clone, Debug, Default)]
pub(super) struct NumberedMoves<'a> {
    pub number: Option<u32>,
    /// Dots stand for White's move, or for Black's.
    pub skips: [bool; 2],
    pub cells: Vec<Cell<'a>>,
}

impl NumberedMoves<'_> {
    /// How many of its two places are taken, by moves or by dots before one.
    pub(super) fn filled(&self) -> usize {
        usize::from(self.skips[0]) + self.cells.len()
    }
}

/// The moves at the start of some text.
#[derive(Default)]
pub(super) struct Stretch<'a> {
    pub groups: Vec<NumberedMoves<'a>>,
    /// What follows the last move and its trailers.
    pub rest: &'a str,
    /// Commas or semicolons separate the moves.
    pub is_punctuated: bool,
    /// A wide space or a bar stands before some move, as in a table.
    pub is_columned: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Tokenizer<'a> {
    /// What offsets count into.
    pub text: &'a str,
    pub vocabulary: &'static Vocabulary,
}

/// A move number, even with a letter for a digit, and the text after its full stop.
pub(super) fn number(text: &str) -> Option<(u32, &str)> {
    let digit = |b: u8| match b {
        b'0'..=b'9' => Some(u32::from(b - b'0')),
        b'l' | b'I' | b'i' => Some(1),
        b'O' | b'o' => Some(0),
        b'Z' => Some(2),
        b'A' => Some(4),
        b'S' => Some(5),
        b'G' => Some(6),
        _ => None,
    };
    let inside = text.strip_prefix('(').unwrap_or(text);
    let (digits, rest) = inside.split_at(inside.bytes().take(3).map_while(digit).count());
    let value = digits.bytes().filter_map(digit).fold(0, |value, digit| value * 10 + digit);
    let stop = rest.strip_prefix(['.', ')']).or_else(|| rest.strip_prefix(" . "));
    let is_plain = digits.bytes().any(|b| b.is_ascii_digit());
    let stands_apart = rest.starts_with(|c: char| c.is_whitespace() || c == '…' || c == ',')
        || digits != "8" && digits.bytes().all(|b| b.is_ascii_digit()) && rest.starts_with(char::is_uppercase);
    // `8 - K 3` has lost its bishop.
    let lost_piece = rest
        .strip_prefix(' ')
        .is_some_and(|rest| rest.starts_with("- ") && !rest.starts_with("- -") || rest.starts_with("x "));
    let is_number = stop.is_some() || (is_plain || rest.starts_with("  ")) && stands_apart && !lost_piece;
    let is_closed = inside.len() == text.len() || rest.starts_with(')');
    (value > 0 && is_number && is_closed).then(|| (value, stop.unwrap_or(rest.strip_prefix(',').unwrap_or(rest))))
}

/// The text after the dots or dashes that stand for a move.
fn after_dots(text: &str) -> Option<&str> {
    let rest = text.trim_start_matches(['.', '…', '·', '-', '–', '—']);
    (rest.len() < text.len()).then(|| rest.strip_prefix(',').unwrap_or(rest))
}

/// Whether the space at the start of the text is that between columns.
pub(super) fn starts_wide(text: &str) -> bool {
    text.starts_with("  ") || text.trim_start_matches(' ').starts_with(['\t', '|'])
}

fn skip_space(text: &str) -> &str {
    text.trim_start_matches(|c: char| c.is_whitespace() || c == '|')
}

impl<'a> Tokenizer<'a> {
    fn sound_move(&self, text: &'a str) -> Option<(&'a str, Constraints)> {
        parse_move(text, self.vocabulary).ok().filter(|(_, constraints)| constraints.action != Action::Pass)
    }

    pub(super) fn starts_move(&self, text: &'a str) -> bool {
        self.sound_move(text).is_some()
    }

    /// Whether a move comes next, with or without its number.
    fn goes_on(&self, text: &'a str) -> bool {
        let text = skip_space(text);
        self.starts_move(text)
            || number(text).is_some_and(|(_, rest)| self.starts_move(skip_space(rest.trim_start_matches([' ', '.']))))
    }

    /// A move with its trailers. Only with `may_be_damaged` is a misprint taken for one.
    pub(super) fn cell(&self, text: &'a str, may_be_damaged: bool) -> Option<(Cell<'a>, &'a str)> {
        let mut cell = Cell::unreadable("", offset_in(self.text, text));
        let sound = self.sound_move(text);
        if let Some((rest, constraints)) = sound {
            cell.printed = Printed { text: &text[..text.len() - rest.len()], constraints, ..cell.printed };
            if constraints.terms.has(Terms::MAY_BE_KEY) && constraints.promotion != Some(Role::Queen) {
                cell.key = cell
                    .printed
                    .text
                    .rmatch_indices('(')
                    .find_map(|(at, _)| footnote_key(&text[at..]))
                    .map(|(key, _)| key);
            }
        }
        // `Kt - B S` starts like a sound move.
        let stops_short = |rest: &'a str| {
            let next = rest.strip_prefix([' ', '.']).unwrap_or(rest);
            next.starts_with(char::is_alphanumeric) && !self.goes_on(next) && verdict(next).is_none()
        };
        if may_be_damaged
            && sound.is_none_or(|(rest, _)| stops_short(rest))
            && let Some(damaged) =
                remains_of_move(text, self.vocabulary).filter(|damaged| damaged.len() > cell.printed.text.len() + 1)
        {
            cell = Cell::unreadable(damaged, cell.printed.offset);
        }
        let rest = &text[cell.printed.text.len()..];
        (rest.len() < text.len()).then(|| self.trailers(&mut cell, rest)).map(|rest| (cell, rest))
    }

    fn trailers(&self, cell: &mut Cell<'a>, mut rest: &'a str) -> &'a str {
        const NAGS: [(&str, u8); 6] = [("!!", 3), ("??", 4), ("!?", 5), ("?!", 6), ("!", 1), ("?", 2)];
        for _ in 0..5 {
            let bare = rest.strip_prefix('.').filter(|bare| !bare.starts_with('.')).unwrap_or(rest);
            let next = bare.strip_prefix(' ').unwrap_or(bare);
            let inside = next.strip_prefix('(').unwrap_or(next);
            if let Some(&(_, nag)) = NAGS.iter().find(|(sign, _)| inside.starts_with(sign)) {
                cell.nag = Some(nag);
                rest = inside.trim_start_matches(['!', '?']);
                rest = rest.strip_prefix(')').filter(|_| inside.len() < next.len()).unwrap_or(rest);
            } else if let Some((key, after)) = footnote_key(next).filter(|(key, after)| {
                !key.starts_with(|c: char| c.is_ascii_digit()) || next.starts_with('[') || !self.goes_on(after)
            }) {
                (cell.key, rest) = (Some(key), after);
            } else if let Some(after) = next.strip_prefix(['*', '†', '‡']) {
                rest = after;
            } else if let Some(length) = aside(next) {
                (cell.remark, rest) = next.split_at(length);
            } else {
                return bare;
            }
        }
        rest
    }

    /// Reads moves for as long as they last. In a `row`, odd words between the columns are skipped.
    pub(super) fn stretch(&self, text: &'a str, row: bool) -> Stretch<'a> {
        let mut stretch = Stretch { rest: text, ..Stretch::default() };
        let mut group = NumberedMoves::default();
        let (mut rest, mut punctuated, mut wide) = (text, false, false);
        loop {
            let is_under_way = group.number.is_some() || !group.cells.is_empty();
            wide |= is_under_way && starts_wide(rest);
            let next = skip_space(rest);
            let numbered = number(next).filter(|_| !self.starts_move(next));
            let is_repeat = |number| row && group.number == Some(number);
            if let Some((number, after)) =
                numbered.filter(|&(number, _)| group.number.is_none() || group.filled() > 0 || is_repeat(number))
            {
                // Black's column may repeat the number, even where White's is blank.
                if is_repeat(number) && group.filled() == 0 {
                    group.skips[0] = true;
                } else if group.number != Some(number) || group.filled() > 1 {
                    let done = std::mem::replace(
                        &mut group,
                        NumberedMoves { number: Some(number), ..NumberedMoves::default() },
                    );
                    stretch.groups.extend((!done.cells.is_empty()).then_some(done));
                }
                rest = after;
            } else if let Some(after) = after_dots(next).filter(|_| group.cells.is_empty() || row) {
                group.skips[usize::from(!group.cells.is_empty())] = true;
                if !group.cells.is_empty() {
                    stretch.rest = after;
                }
                rest = after;
            } else if let Some(after) = next.strip_prefix([',', ';']).filter(|_| !group.cells.is_empty() && !punctuated)
            {
                (punctuated, rest) = (true, after);
            } else if let Some((cell, after)) = self
                .cell(next, (is_under_way || row) && group.filled() < 2)
                .or_else(|| self.damaged_white_move(next, &group, row))
            {
                if group.filled() >= 2 && !Self::is_two_moves_at_once(&group) {
                    stretch.groups.push(std::mem::take(&mut group));
                }
                group.cells.push(cell);
                stretch.is_punctuated |= std::mem::take(&mut punctuated);
                stretch.is_columned |= std::mem::take(&mut wide);
                (stretch.rest, rest) = (after, after);
                // A full stop ends a run, unless the moves are full of them.
                let printed = &next[..next.len() - after.len()];
                if !row && printed.strip_suffix('.').is_some_and(|printed| !printed.contains(['.', ' '])) {
                    break;
                }
            } else if let Some(after) = self.second_move_at_odds(next, &group) {
                group.cells.push(Cell::unreadable("", offset_in(self.text, next)));
                rest = after;
            } else if let (true, Some(cell), Some(remark)) = (row, group.cells.last_mut(), self.remark(next)) {
                (cell.remark, rest) = next.split_at(remark);
                (stretch.rest, punctuated) = (rest, false);
            } else {
                break;
            }
        }
        stretch.groups.extend((!group.cells.is_empty()).then_some(group));
        stretch
    }

    /// What is left of White's move, between a number and Black's sound move.
    fn damaged_white_move(&self, text: &'a str, group: &NumberedMoves, row: bool) -> Option<(Cell<'a>, &'a str)> {
        let (damaged, rest) =
            text.split_at(field_length(text).filter(|_| row && group.number.is_some() && group.filled() == 0)?);
        (damaged.contains(char::is_uppercase) && self.goes_on(rest))
            .then(|| (Cell::unreadable(damaged, offset_in(self.text, text)), rest))
    }

    /// The `and` of `1. P-K4 and P-Q4`.
    fn second_move_at_odds(&self, text: &'a str, group: &NumberedMoves) -> Option<&'a str> {
        let rest = text.strip_prefix("and ").or_else(|| text.strip_prefix("& "))?;
        (group.number == Some(1) && group.cells.len() == 1 && !group.skips[0] && self.starts_move(rest)).then_some(rest)
    }

    fn is_two_moves_at_once(group: &NumberedMoves) -> bool {
        matches!(group.cells[..], [_, gap] | [_, gap, _] if gap.printed.text.is_empty())
    }

    /// The length of a few words in a row that more moves follow.
    fn remark(&self, text: &'a str) -> Option<usize> {
        let length = verdict(text).or_else(|| field_length(text))?;
        (length > 0 && self.goes_on(&text[length..])).then_some(length)
    }
}

/// The length of one word that judges a move.
fn verdict(text: &str) -> Option<usize> {
    let word = text.split(char::is_whitespace).next()?;
    let is_known = |known: &&str| word.trim_end_matches(['.', '!']).eq_ignore_ascii_case(known);
    ["good", "best", "bad", "weak", "forced", "resigns"].iter().any(is_known).then_some(word.len())
}

/// How far it is to the next wide space, if that is near.
fn field_length(text: &str) -> Option<usize> {
    text.char_indices().take(32).map(|(at, _)| at).find(|&at| starts_wide(&text[at..]))
}

/// The length of `(best)` or `(one hour)`: a few small words in brackets.
fn aside(text: &str) -> Option<usize> {
    let inside = text.strip_prefix('(')?;
    let length = inside.bytes().take(28).take_while(|b| b.is_ascii_alphanumeric() || b" .:".contains(b)).count();
    let is_words = !inside[..length].bytes().skip(1).any(|b| b.is_ascii_uppercase());
    (is_words && inside[length..].starts_with(')')).then_some(length + 2)
}
