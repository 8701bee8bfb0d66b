//! Puts in the passes that a record leaves unwritten: those of the silent side in a list of one
//! side's moves, and Black's at the odds of pawn and two moves.

use crate::notation::constraints::{Action, Constraints};
use crate::notation::parsed_line::{ParsedLine, ParsedNote, Printed};
use crate::rules::{Bitboard, Move, Position, Square};

/// The number that a move is printed under.
#[derive(Clone, Copy)]
pub(super) struct Number {
    pub value: u32,
    /// As in `3...`, which is the second move of its pair.
    pub dotted: bool,
}

/// The number that stands just before a move.
pub(super) fn number_of(printed: &Printed, text: &str) -> Option<Number> {
    let before = &text[..printed.offset];
    let digits = before.trim_end_matches(|c: char| c.is_whitespace() || matches!(c, '.' | '…' | ')' | ','));
    let (earlier, closer) = (digits.trim_end_matches(|c: char| c.is_ascii_digit()), &before[digits.len()..]);
    // The digit of `Pe3` is no number, nor is that of `$1` or of a variation's closing `1-0)`.
    let stands_alone = earlier.chars().next_back().is_none_or(|c| c.is_whitespace() || "(;,})]".contains(c));
    let value = digits[earlier.len()..].parse().ok().filter(|_| stands_alone)?;
    Some(Number { value, dotted: closer.contains("..") || closer.contains('…') })
}

/// Puts a pass before each of some moves, given in order. Notes stay with the move before them.
pub(super) fn insert(parsed: &mut ParsedLine, before: &[usize]) {
    for (at, _) in &mut parsed.notes {
        *at += before.partition_point(|index| index < at);
    }
    let mut moves: Vec<Printed> = Vec::with_capacity(parsed.moves.len() + before.len());
    for (index, &printed) in parsed.moves.iter().enumerate() {
        if before.binary_search(&index).is_ok() {
            let offset = moves.last().map_or(printed.offset, |last| last.offset + last.text.len());
            moves.push(Printed { text: "", offset, constraints: Constraints::new(Action::Pass) });
        }
        moves.push(printed);
    }
    parsed.moves = moves;
}

/// The moves whose numbers show that the other side's move before them is missing.
pub(super) fn unanswered(parsed: &ParsedLine, text: &str) -> Vec<usize> {
    let (mut found, mut last, mut is_second) = (Vec::new(), None, false);
    for (index, printed) in parsed.moves.iter().enumerate() {
        if let Some(Number { value, dotted }) = number_of(printed, text)
            && last.replace(value) != Some(value)
        {
            found.extend((index > 0 && dotted != is_second).then_some(index));
            is_second = dotted;
        }
        is_second = !is_second;
    }
    found
}

/// Completes the variations of a list by their numbers. The recursion is bounded by `limits::NESTING`.
pub(super) fn complete_variations(parsed: &mut ParsedLine, text: &str) {
    for (_, note) in &mut parsed.notes {
        if let ParsedNote::Variation(variation, _) = note {
            insert(variation, &unanswered(variation, text));
            complete_variations(variation, text);
        }
    }
}

/// Whether all the pieces are at home but Black's f-pawn.
#[inline]
pub(super) fn is_pawn_odds(start: &Position) -> bool {
    start.occupied() == Bitboard(0xffff_0000_0000_ffff).without(Square::F7) && start.white_to_move()
}

/// The moves that White makes out of turn at the start: the numbers say so, or only he can make them.
#[cold]
pub(super) fn odds_moves(start: &Position, parsed: &ParsedLine, text: &str) -> Vec<usize> {
    let numbered = unanswered(parsed, text);
    let (mut position, mut found) = (*start, Vec::new());
    // Pawn and three moves was the most that was given.
    for (index, pair) in parsed.moves.windows(2).enumerate().take(2) {
        let Some(&m) = pair[0].constraints.candidates(&position).first() else { break };
        let (reply, again) = (position.after(m), position.after(m).after(Move::NULL));
        let can_play = |position| !pair[1].constraints.candidates(position).is_empty();
        if !can_play(&again) || can_play(&reply) && !numbered.contains(&(index + 1)) {
            break;
        }
        found.push(index + 1);
        position = again;
    }
    found
}
