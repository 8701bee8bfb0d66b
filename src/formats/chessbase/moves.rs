//! The tree of moves. A line is stored to its end before the variations that branch from it.
//!
//! Each byte is obfuscated with a table and the number of moves so far. The mode says in which order, and
//! whether a move is a code of one byte or of two.

use super::start::{Sections, usual_rights};
use super::state::State;
use crate::diagnostics::Topic;
use crate::formats::binary::{Draft, Fault, Place, TreeBuilder};
use crate::game::limits;
use crate::rules::{Bitboard, Color, LoggedMove, Move, Position, ReplayLog, Variant};

const LONG_MOVE: u8 = 235;
const PADDING: u8 = 236;
const BRANCH: u8 = 254;
const END_OF_LINE: u8 = 255;

enum Token {
    /// `None` if the code means nothing here.
    Move(Option<Move>),
    /// The next move has an alternative, which follows the end of this line.
    Branch,
    EndOfLine,
}

struct Tokens<'a> {
    sections: Sections<'a>,
    /// The moves so far, modulo 256.
    count: u8,
    /// What is left of a code that holds a move and its markers, last first.
    pending: arrayvec::ArrayVec<Token, 3>,
}

impl Tokens<'_> {
    fn has_long_codes(&self) -> bool {
        self.sections.mode < 8 && self.sections.mode % 2 == 1
    }

    fn is_reversed(&self) -> bool {
        matches!(self.sections.mode, 2 | 3 | 6 | 7 | 11)
    }

    #[inline]
    fn byte(&mut self) -> Option<u8> {
        let (byte, table) = (*self.sections.moves.split_off_first()?, self.sections.table);
        Some(if self.sections.mode < 4 {
            table[usize::from(byte.wrapping_sub(self.count))]
        } else {
            table[usize::from(byte)].wrapping_sub(self.count)
        })
    }

    fn long_code(&mut self) -> Option<u32> {
        Some(u32::from(self.byte()?) << 8 | u32::from(self.byte()?))
    }

    #[inline]
    fn next(&mut self, state: &State) -> Option<Token> {
        if self.has_long_codes() {
            if self.pending.is_empty() {
                let code = self.long_code()?;
                self.count = self.count.wrapping_add(1);
                self.pending.extend((code & 1 << 14 != 0).then_some(Token::EndOfLine));
                self.pending.push(Token::Move(state.long_move(code, self.is_reversed())));
                self.pending.extend((code & 1 << 15 != 0).then_some(Token::Branch));
            }
            return self.pending.pop();
        }
        let decoded = loop {
            match self.byte()? {
                PADDING => {}
                BRANCH => return Some(Token::Branch),
                END_OF_LINE => return Some(Token::EndOfLine),
                LONG_MOVE => break state.long_move(self.long_code()?, false),
                code => break state.short_move(code),
            }
        };
        self.count = self.count.wrapping_add(1);
        Some(Token::Move(decoded))
    }
}

/// Why the moves stopped before their last marker.
struct Stop {
    fault: Fault,
    /// Whether it was in the mainline, with no variation to come.
    is_last_line: bool,
    /// The move that was illegal.
    refused: Option<Move>,
}

/// Reads the moves. `stated` is the header's count of them. `order` gets the place after each move, in the
/// stored order, by which annotations count.
pub(super) fn read(
    bytes: &[u8],
    stated: u8,
    draft: &mut Draft,
    mut order: Option<&mut Vec<Place>>,
    log: &mut ReplayLog,
) -> Result<(), Fault> {
    loop {
        let tokens = Tokens { sections: Sections::of(bytes)?, count: 0, pending: Default::default() };
        let Err(stop) = read_tree(tokens, draft.start, &mut draft.tree, order.as_deref_mut(), log) else {
            return Ok(());
        };
        if let Some(start) = stop.refused.and_then(|m| with_right_to(m, &draft.start)) {
            let message = "the starting position lacks the right to castle that the moves use, and is given it";
            draft.warnings.push(Fault::new(Topic::Position, message));
            draft.set_start(start);
            draft.tree = TreeBuilder::default();
            order.iter_mut().for_each(|order| order.clear());
        } else if stop.is_last_line && stop.fault.topic != Topic::Limit && draft.full_moves() == usize::from(stated) {
            // Some published games lack the last marker, or have stray bytes in its place.
            if stop.fault.topic != Topic::Truncated {
                let message = format!("bytes that are no moves follow its {stated} moves, and are skipped");
                draft.warnings.push(Fault::new(Topic::StrayText, message));
            }
            return Ok(());
        } else {
            return Err(stop.fault);
        }
    }
}

/// A set-up position with the right that a castling move needs, if it lacks that and could have it.
/// ChessBase does not insist on the right.
fn with_right_to(m: Move, start: &Position) -> Option<Position> {
    let mut setup = start.setup();
    let lacking = usual_rights(&setup.board) & !setup.castling & Bitboard::from(m.to());
    setup.castling |= lacking;
    let applies = m.castling_side().is_some() && lacking.any() && start.variant() == Variant::Chess;
    setup.position().ok().filter(|granted| applies && Color::ALL.iter().all(|&side| granted.king(side).is_some()))
}

fn read_tree(
    mut tokens: Tokens,
    start: Position,
    tree: &mut TreeBuilder,
    mut order: Option<&mut Vec<Place>>,
    log: &mut ReplayLog,
) -> Result<(), Stop> {
    let (mut state, mut line) = (State::new(start, tokens.is_reversed()), 0);
    // For each open branch, the state before its move and the place after it.
    let mut branches: Vec<(State, Place)> = Vec::new();
    log.clear();
    loop {
        let is_last_line = line == 0 && branches.is_empty();
        let stop = |fault| Stop { fault, is_last_line, refused: None };
        match tokens.next(&state).ok_or_else(|| stop(Fault::new(Topic::Truncated, "its moves do not end")))? {
            Token::Move(Some(m)) if state.position.is_legal(m) => {
                tree.extend(line, [m]).map_err(stop)?;
                order.iter_mut().for_each(|order| order.push(tree.end(line)));
                if line == 0 {
                    log.steps.push(LoggedMove::new(&state.position, m));
                }
                state.play(m);
            }
            Token::Move(refused) => return Err(Stop { refused, ..stop(Fault::bad_move(&state.position, refused)) }),
            Token::Branch if branches.len() >= limits::PLIES => {
                let message = format!("more than the limit of {} variations are open at once", limits::PLIES);
                return Err(stop(Fault::new(Topic::Limit, message)));
            }
            Token::Branch => branches.push((state, Place { line, ply: tree.moves(line).len() + 1 })),
            Token::EndOfLine => {
                if line == 0 {
                    log.end = Some(state.position);
                }
                let Some((before, replaced)) = branches.pop() else { return Ok(()) };
                state = before;
                // Where no move followed the branch, its alternative is the line's next move.
                let is_unplayed = tree.moves(replaced.line).len() < replaced.ply;
                line = if is_unplayed { replaced.line } else { tree.branch(replaced).map_err(stop)? };
                if line == 0 {
                    log.end = None;
                }
            }
        }
    }
}
