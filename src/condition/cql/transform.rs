//! Transforms, which rewrite a filter and never the board.

use super::filter::{Filter, Op};
use super::geometry::{Designator, shifted};
use crate::game::Outcome;
use crate::rules::{Bitboard, Color, File, Rank};

/// One way to rewrite a filter. The fields apply in order.
#[derive(Clone, Copy, Default)]
pub(super) struct Transform {
    /// Files become ranks.
    transposes: bool,
    mirrors_files: bool,
    mirrors_ranks: bool,
    swaps_colors: bool,
    /// In files and ranks.
    shift: (i32, i32),
}

impl Transform {
    /// The transforms that a word stands for.
    pub(super) fn named(word: &str) -> Option<Vec<Transform>> {
        let symmetry = |bits: u8| Transform {
            mirrors_files: bits & 1 != 0,
            mirrors_ranks: bits & 2 != 0,
            transposes: bits & 4 != 0,
            swaps_colors: bits & 8 != 0,
            shift: (0, 0),
        };
        let symmetries = |all: &[u8]| all.iter().copied().map(symmetry).collect();
        let shifts = |files: i32, ranks: i32| {
            let all = (-files..=files).flat_map(|file| (-ranks..=ranks).map(move |rank| (file, rank)));
            all.map(|shift| Transform { shift, ..Transform::default() }).collect()
        };
        Some(match word {
            "flipcolor" => symmetries(&[0, 10]),
            "reversecolor" => symmetries(&[10]),
            "flipvertical" => symmetries(&[0, 1]),
            "fliphorizontal" => symmetries(&[0, 2]),
            "rotate90" => symmetries(&[0, 5, 3, 6]),
            "flip" => symmetries(&[0, 1, 2, 3, 4, 5, 6, 7]),
            "shifthorizontal" => shifts(7, 0),
            "shiftvertical" => shifts(0, 7),
            "shift" => shifts(7, 7),
            _ => return None,
        })
    }

    pub(super) fn shifts(&self) -> bool {
        self.shift != (0, 0)
    }

    /// The rewritten filter, or `None` if one of its designators has left the board.
    pub(super) fn apply(self, filter: &Filter) -> Option<Filter> {
        let args = filter.args.iter().map(|arg| self.apply(arg));
        let args: Vec<_> = match filter.op {
            Op::NoTransform => return Some(filter.clone()),
            // The copies of an inner transform are dropped one by one.
            Op::Copies { .. } => Some(args.flatten().collect::<Vec<_>>()).filter(|copies| !copies.is_empty())?,
            _ => args.collect::<Option<_>>()?,
        };
        Some(Filter::new(self.op(&filter.op)?, filter.kind, args))
    }

    fn op(self, op: &Op) -> Option<Op> {
        let side = |color: Color| color ^ self.swaps_colors;
        let mut op = op.clone();
        match &mut op {
            Op::Designator(designator) => {
                let turned = self.turn(*designator);
                let squares = self.slide(turned.squares);
                if squares.is_empty() && turned.squares.any() {
                    return None;
                }
                *designator = Designator::new(turned.pieces, squares);
            }
            Op::Placement(parts) => parts.iter_mut().for_each(|part| *part = self.turn(*part)),
            Op::ToMove(color) | Op::Side(color) | Op::Rating(Some(color)) | Op::Player(Some(color)) => {
                *color = side(*color);
            }
            Op::Result(result @ (Outcome::WhiteWins | Outcome::BlackWins)) => {
                *result = Outcome::from_winner(Some(side(Color::from_white(*result == Outcome::WhiteWins))));
            }
            Op::Step(directions) | Op::Ray { directions, .. } => *directions = directions.map(|step| self.step(step)),
            Op::Shade { light } => {
                *light ^= self.mirrors_files ^ self.mirrors_ranks ^ ((self.shift.0 + self.shift.1) % 2 != 0);
            }
            _ => {}
        }
        Some(op)
    }

    fn step(self, (files, ranks): (i32, i32)) -> (i32, i32) {
        let (files, ranks) = if self.transposes { (ranks, files) } else { (files, ranks) };
        (if self.mirrors_files { -files } else { files }, if self.mirrors_ranks { -ranks } else { ranks })
    }

    /// Applies all but the shift.
    fn turn(self, Designator { pieces, mut squares, .. }: Designator) -> Designator {
        if self.transposes {
            squares = squares.flip_diagonal();
        }
        if self.mirrors_files {
            squares = squares.flip_horizontal();
        }
        if self.mirrors_ranks {
            squares = squares.flip_vertical();
        }
        Designator::new(if self.swaps_colors { pieces.colors_swapped() } else { pieces }, squares)
    }

    /// A whole file is unmoved by a vertical shift, and a whole rank by a horizontal one.
    fn slide(self, squares: Bitboard) -> Bitboard {
        let whole = |lines: [Bitboard; 8], squares: Bitboard| {
            lines.into_iter().filter(|line| line.is_subset(squares)).fold(Bitboard::EMPTY, |all, line| all | line)
        };
        let squares = shifted(squares, 0, self.shift.1) | whole(File::ALL.map(Bitboard::from), squares);
        shifted(squares, self.shift.0, 0) | whole(Rank::ALL.map(Bitboard::from), squares)
    }
}
