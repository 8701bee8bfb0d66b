//! Plays the moves of a game from wherever the book starts them.

use super::chain::Link;
use super::odds::DeclaredOdds;
use super::page::Page;
use super::passage::Passage;
use super::tokens::Cell;
use crate::cold_sort::ColdSort;
use crate::diagnostics::Topic;
use crate::game::limits;
use crate::notation::constraints::Action;
use crate::notation::parsed_line::Printed;
use crate::notation::resolver::{self, Policy, Resolved};
use crate::notation::{Constraints, ParseWarning};
use crate::rules::{Bitboard, Board, Color, File, Position, Setup, Variant};

/// A shorter line is too easily repaired into one that was never played.
const MIN_REPAIRED_PLIES: usize = 8;

/// The moves of a game, not yet played.
pub struct PrintedScore<'a> {
    pub cells: Vec<Cell<'a>>,
    /// The plies before the first, as the book counts.
    pub ply: usize,
    /// Each link, with the number of cells up to its end.
    pub links: Vec<(Link, usize)>,
}

pub(super) struct Played {
    pub start: Position,
    pub resolved: Resolved,
    pub warnings: Vec<ParseWarning>,
}

/// The indices of the moves that were repaired.
fn repairs(resolved: &Resolved) -> impl Iterator<Item = usize> {
    resolved.marks.iter().filter(|(_, mark)| mark.starts_with("[%repair")).map(|(at, _)| at - 1)
}

/// Whether play from a diagram needed so many repairs that it is likely to be another diagram's.
fn is_forced(resolved: &Resolved) -> bool {
    repairs(resolved).count() * MIN_REPAIRED_PLIES > resolved.moves.len() || repairs(resolved).any(|index| index < 2)
}

impl<'a> PrintedScore<'a> {
    /// `opening` holds the moves that the heading borrows from another game.
    pub(super) fn new(links: &[Link], passages: &[Passage<'a>], opening: &[Cell<'a>]) -> PrintedScore<'a> {
        let offset = passages[links[0].index].span.start;
        let borrowed = opening.iter().map(|cell| Cell {
            printed: Printed { offset, ..cell.printed },
            nag: None,
            key: None,
            remark: "",
        });
        let mut score =
            PrintedScore { cells: borrowed.collect(), ply: links[0].ply - opening.len(), links: Vec::new() };
        for &link in links {
            score.cells.extend(&passages[link.index].cells[usize::from(link.repeats)..]);
            score.links.push((link, score.cells.len()));
        }
        score
    }

    /// Where White has two moves at the start, Black passes between them.
    pub(super) fn take_odds(&mut self, odds: &DeclaredOdds) {
        if odds.two_moves && self.ply == 1 {
            self.cells.insert(1, Cell::unreadable("", self.cells[0].printed.offset));
            self.links.iter_mut().for_each(|(_, end)| *end += 1);
            self.ply = 0;
        }
        if let Some(cell) = self.cells.get_mut(1).filter(|cell| odds.two_moves && cell.printed.text.is_empty()) {
            cell.printed.constraints = Constraints::new(Action::Pass);
        }
    }

    /// The position of a diagram, with the score's first move to come.
    pub(super) fn start_from(&self, board: &Board) -> Option<Position> {
        let mut setup = Setup::new(Variant::Chess, board.clone());
        setup.turn = Color::from_white(self.ply.is_multiple_of(2));
        setup.fullmoves = self.ply as u32 / 2 + 1;
        // A king and a rook at home are taken not to have moved.
        for color in
            Color::ALL.into_iter().filter(|&color| board.king_of(color).is_some_and(|king| king.file() == File::E))
        {
            setup.castling |= board.by_piece(color.rook()) & Bitboard::CORNERS & color.backrank();
        }
        setup.position().ok()
    }

    /// Whether a sound-looking move was changed just where the numbers leap, or a playable one anywhere
    /// before that. No edit makes up for lost moves.
    fn hides_gap(&self, start: &Position, resolved: &Resolved) -> bool {
        let gaps: Vec<_> = self.links.windows(2).filter(|pair| pair[1].0.leaps).map(|pair| pair[0].1).collect();
        let is_playable = |index: usize| {
            let position = resolved.moves[..index].iter().fold(*start, |position, &m| position.after(m));
            !self.cells[index].printed.constraints.candidates(&position).is_empty()
        };
        repairs(resolved).filter(|&index| self.cells[index].is_readable()).any(|index| {
            let gap = gaps.get(gaps.partition_point(|&gap| gap + 8 <= index));
            gap.is_some_and(|&gap| gap <= index + 2 || is_playable(index))
        })
    }

    /// Plays from the first of the `starts` that needs no repair, or else from the first that can be
    /// repaired. A failure is that of the start which got furthest, with the index of the move that it reached.
    pub(super) fn play(
        &self,
        starts: &[Position],
        page: &Page,
        policy: Policy,
    ) -> Result<Played, (usize, ParseWarning)> {
        if let Some(excess) = self.cells.get(limits::PLIES) {
            return Err((limits::PLIES, ParseWarning::too_many_plies(excess.printed.offset)));
        }
        let printed: Vec<_> = self.cells.iter().map(|cell| cell.printed).collect();
        let mut diagrams: Vec<(usize, Board)> = Vec::new();
        for diagram in page.diagrams_in(printed[0].offset..printed[printed.len() - 1].offset) {
            diagrams.push((printed.partition_point(|cell| cell.offset < diagram.span.start), diagram.board.clone()));
        }
        let mut failure = (0, ParseWarning::new(Topic::Fragment, printed[0].offset, ""));
        let may_repair = policy.repair && printed.len() >= MIN_REPAIRED_PLIES;
        let mut order: Vec<_> = starts.iter().map(|&start| (start, 0, None)).collect();
        for repair in [false].into_iter().chain(may_repair.then_some(true)) {
            order.cold_sort_by_key(|&(_, reached, _)| std::cmp::Reverse(reached));
            for (start, reached, blame) in &mut order {
                let (policy, mut warnings) = (Policy { repair, diagrams: &diagrams, ..policy }, Vec::new());
                match resolver::resolve(&policy.track(start), &printed, true, &policy, &mut warnings) {
                    Ok(resolved)
                        if start.occupied().count() < 30 && is_forced(&resolved)
                            || self.hides_gap(start, &resolved) => {}
                    Ok(resolved) => return Ok(Played { start: *start, resolved, warnings }),
                    Err(cause) => {
                        *reached = printed.iter().position(|cell| cell.offset == cause.offset).unwrap_or(0);
                        // A wrong repair only puts the failure off, so the move to blame is the first that needs one.
                        let cause = blame.get_or_insert(cause).clone();
                        if *reached > failure.0 || failure.1.message.is_empty() {
                            failure = (*reached, cause);
                        }
                    }
                }
            }
        }
        Err(failure)
    }
}
