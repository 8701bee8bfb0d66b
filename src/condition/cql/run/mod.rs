//! Runs filters on the positions of one game. Each type of value has a function of its own, so that the common
//! filters work on bare bitboards and numbers.

mod board;
mod moves;
mod search;
mod timeline;
mod values;

use arrayvec::ArrayVec;
use search::Memo;
pub(crate) use timeline::NextMove;
use timeline::Timeline;
pub(super) use values::Note;
use values::Value;

use super::filter::{Arithmetic, Filter, Kind, Measure, Op};
use super::{Compiled, limits};
use crate::game::{Outcome, Tags};
use crate::rules::{Bitboard, Color, Position};

pub(super) struct Run<'a> {
    game: Timeline<'a>,
    tags: &'a Tags,
    result: Outcome,
    variables: Vec<Option<Value>>,
    /// Goes up whenever a variable changes, which outdates what has been remembered.
    generation: u32,
    memos: Vec<Memo>,
    /// The comments and sort values of the filters that have matched.
    pub notes: Vec<Note>,
    steps: usize,
}

impl<'a> Run<'a> {
    pub(super) fn new(query: &Compiled, tags: &'a Tags, start: &Position, next_move: NextMove<'a>) -> Run<'a> {
        Run {
            game: Timeline::new(start, next_move),
            tags,
            result: tags.result(),
            variables: vec![None; query.variables],
            generation: 0,
            memos: std::iter::repeat_with(Memo::default).take(query.memos).collect(),
            notes: Vec::new(),
            steps: 0,
        }
    }

    /// Whether the game has a position at this ply.
    #[inline]
    pub(super) fn reaches(&mut self, ply: usize) -> bool {
        self.game.reaches(ply)
    }

    /// Whether the work limit has been passed. No answer given since then means anything.
    pub(super) fn is_exhausted(&self) -> bool {
        self.steps > limits::STEPS
    }

    /// Counts the work of one round of a loop, and returns whether the loop may go on.
    #[inline]
    fn spend(&mut self, steps: usize) -> bool {
        self.steps += steps;
        !self.is_exhausted()
    }

    #[inline(always)]
    fn position(&self, ply: usize) -> &Position {
        &self.game.at(ply).position
    }

    /// Whether a filter of any type matches.
    #[inline(always)]
    pub(super) fn holds(&mut self, filter: &Filter, ply: usize) -> bool {
        match &filter.op {
            Op::Designator(designator) => designator.select(self.position(ply)).any(),
            _ => self.holds_compound(filter, ply),
        }
    }

    fn holds_compound(&mut self, filter: &Filter, ply: usize) -> bool {
        let (args, frame) = (&filter.args[..], self.game.at(ply));
        match &filter.op {
            Op::All | Op::Block => args.iter().all(|arg| self.holds(arg, ply)),
            Op::Any | Op::Union | Op::Copies { count: false } => args.iter().any(|arg| self.holds(arg, ply)),
            Op::Not => !self.holds(&args[0], ply),
            Op::ToMove(color) => frame.position.turn() == *color,
            Op::Check => frame.position.is_check(),
            Op::Mate => frame.next.is_none() && frame.position.is_checkmate(),
            Op::Stalemate => {
                let position = &frame.position;
                let can_be = frame.next.is_none() && position.king(position.turn()).is_some();
                can_be && !position.is_check() && !position.has_legal_move()
            }
            Op::CanCastle => frame.position.castling_rooks().any(),
            Op::Initial => ply == 0,
            Op::Terminal => frame.next.is_none(),
            Op::Result(result) => self.result == *result,
            Op::Placement(parts) => parts.iter().all(|part| part.select(&frame.position) == part.squares),
            Op::Compare(_) => self.compare(filter, ply).is_some(),
            Op::SameSquares => self.set(&args[0], ply) == self.set(&args[1], ply),
            Op::In if args[0].kind == Kind::Set => self.set(&args[0], ply).is_subset(self.set(&args[1], ply)),
            Op::Move(test) if filter.kind != Kind::Number => self.moves(test, args, ply).0 > 0,
            Op::Sequence { .. } => self.sequence(filter, ply, false).is_some(),
            _ => self.holds_rare(filter, ply),
        }
    }

    #[inline(never)]
    fn holds_rare(&mut self, filter: &Filter, ply: usize) -> bool {
        match (&filter.op, filter.kind) {
            (Op::If | Op::At | Op::NoTransform, _) => self.branch(filter, ply).is_some_and(|(f, at)| self.holds(f, at)),
            (Op::Each { .. }, _) => self.each(filter, ply, false).is_some(),
            (_, Kind::Set) => self.set(filter, ply).any(),
            (_, Kind::Number | Kind::Position) => self.number(filter, ply).is_some(),
            (_, Kind::Text) => self.text(filter, ply).is_some(),
            (_, Kind::Truth) => self.act(filter, ply).is_some(),
        }
    }

    /// For a filter that has the value of one argument: that argument, and the ply to run it at.
    fn branch<'f>(&mut self, filter: &'f Filter, ply: usize) -> Option<(&'f Filter, usize)> {
        let (last, others) = filter.args.split_last()?;
        match filter.op {
            Op::If => Some((if self.holds(&others[0], ply) { &others[1] } else { last }, ply)),
            Op::At => Some((last, self.number(&others[0], ply)? as usize)),
            _ => others.iter().all(|other| self.holds(other, ply)).then_some((last, ply)),
        }
    }

    #[inline(always)]
    fn set(&mut self, filter: &Filter, ply: usize) -> Bitboard {
        match &filter.op {
            Op::Designator(designator) => designator.select(self.position(ply)),
            _ => self.compound_set(filter, ply),
        }
    }

    fn compound_set(&mut self, filter: &Filter, ply: usize) -> Bitboard {
        let args = &filter.args[..];
        let found = match &filter.op {
            Op::Union | Op::Copies { .. } => Some(board::union(args.iter().map(|arg| self.set(arg, ply)))),
            Op::Intersection => {
                args.iter().try_fold(Bitboard::FULL, |all, arg| Some(all & self.set(arg, ply)).filter(|all| all.any()))
            }
            Op::Complement => Some(!self.set(&args[0], ply)),
            Op::Attacks(value) => {
                self.sets(args, ply).map(|[from, to]| board::attacks(self.position(ply), from, to, *value))
            }
            Op::Pin(value) => self.sets(args, ply).map(|parts| board::pins(self.position(ply), parts)[*value]),
            Op::Between => self.sets(args, ply).map(|[some, others]| board::between(some, others)),
            Op::Ray { directions, slides, value } => {
                // No line has more than eight squares.
                let mut sets = ArrayVec::<_, 8>::new();
                let fits = args.iter().map(|arg| self.set(arg, ply)).all(|set| set.any() && sets.try_push(set).is_ok());
                fits.then(|| board::ray(self.position(ply), &sets, *directions, *slides, *value))
            }
            Op::Step(directions) => {
                let (squares, range) =
                    (self.set(&args[0], ply), self.number(&args[1], ply).zip(self.number(&args[2], ply)));
                range.map(|(fewest, most)| board::step(squares, *directions, fewest, most))
            }
            Op::Shade { light } => {
                Some(self.set(&args[0], ply) & if *light { Bitboard::LIGHT_SQUARES } else { Bitboard::DARK_SQUARES })
            }
            Op::Pawns(feature) => Some(board::pawns(self.position(ply), *feature)),
            Op::Move(test) => Some(self.moves(test, args, ply).1),
            Op::Each { .. } => self.each(filter, ply, true),
            Op::Block | Op::If | Op::At | Op::NoTransform => self.branch(filter, ply).map(|(f, at)| self.set(f, at)),
            _ => self.act(filter, ply).map(|value| self.squares_of(&value, ply)),
        };
        found.unwrap_or_default()
    }

    /// The value of each argument, unless one is empty.
    #[inline(always)]
    fn sets<const N: usize>(&mut self, args: &[Filter], ply: usize) -> Option<[Bitboard; N]> {
        let mut sets = [Bitboard::EMPTY; N];
        for (set, arg) in sets.iter_mut().zip(args) {
            *set = Some(self.set(arg, ply)).filter(|set| set.any())?;
        }
        Some(sets)
    }

    /// The value of a number, or the ply of a position.
    #[inline(always)]
    fn number(&mut self, filter: &Filter, ply: usize) -> Option<i64> {
        match filter.op {
            Op::Number(number) => Some(number),
            Op::Measure(Measure::Count) => Some(self.set(&filter.args[0], ply).count() as i64),
            _ => self.compound_number(filter, ply),
        }
    }

    #[inline(always)]
    fn compare(&mut self, filter: &Filter, ply: usize) -> Option<i64> {
        let (Op::Compare(how), [left, right]) = (&filter.op, &filter.args[..]) else { return None };
        let left = self.number(left, ply)?;
        how.accepts(left.cmp(&self.number(right, ply)?)).then_some(left)
    }

    fn compound_number(&mut self, filter: &Filter, ply: usize) -> Option<i64> {
        let args = &filter.args[..];
        match &filter.op {
            Op::Side(color) => Some(color.fold_wb(1, -1)),
            Op::SideToMove => Some(self.position(ply).turn().fold_wb(1, -1)),
            Op::Ply => Some(ply as i64),
            // It starts at 1 whatever a FEN tag says.
            Op::MoveNumber => Some((ply as i64 + self.position(0).turn().fold_wb(2, 3)) / 2),
            Op::Year => self.tags.date().year().map(i64::from),
            Op::Rating(Some(color)) => self.tags.rating(*color).map(i64::from),
            Op::Rating(None) => Color::ALL.into_iter().filter_map(|color| self.tags.rating(color)).max().map(i64::from),
            Op::Measure(measure) => {
                let squares = self.set(&args[0], ply);
                match measure {
                    Measure::Count => Some(squares.count() as i64),
                    Measure::Power => Some(board::power(self.position(ply), squares) as i64),
                    Measure::File => squares.single_square().map(|square| square.file() as i64 + 1),
                    Measure::Rank => squares.single_square().map(|square| square.rank() as i64 + 1),
                }
            }
            Op::Arithmetic(operation) => self.arithmetic(*operation, args, ply),
            Op::Compare(_) => self.compare(filter, ply),
            Op::Position => {
                self.number(&args[0], ply).filter(|&at| usize::try_from(at).is_ok_and(|at| self.reaches(at)))
            }
            Op::Copies { count: true } => Some(args.iter().filter(|copy| self.holds(copy, ply)).count() as i64),
            Op::Copies { count: false } => self.arithmetic(Arithmetic::Max, args, ply),
            Op::Move(test) => Some(self.moves(test, args, ply).0),
            Op::Find { .. } => self.find(filter, ply),
            Op::Sequence { .. } => self.sequence(filter, ply, true),
            Op::Block | Op::If | Op::At | Op::NoTransform => {
                self.branch(filter, ply).and_then(|(f, at)| self.number(f, at))
            }
            _ => self.act(filter, ply)?.number(),
        }
    }

    /// A result that overflows fails, as a division by zero does.
    fn arithmetic(&mut self, operation: Arithmetic, args: &[Filter], ply: usize) -> Option<i64> {
        let mut numbers = args.iter().map(|arg| self.number(arg, ply));
        let apply = match operation {
            Arithmetic::Min => return numbers.flatten().min(),
            Arithmetic::Max => return numbers.flatten().max(),
            Arithmetic::Abs => return numbers.next()??.checked_abs(),
            Arithmetic::Add => i64::checked_add,
            Arithmetic::Subtract => i64::checked_sub,
            Arithmetic::Multiply => i64::checked_mul,
            Arithmetic::Divide => i64::checked_div,
            Arithmetic::Remainder => i64::checked_rem,
        };
        apply(numbers.next()??, numbers.next()??)
    }
}
