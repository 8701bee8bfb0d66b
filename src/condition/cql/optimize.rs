//! Rewrites of a parsed query that change no answer, and the test of whether a game can still match.

use super::filter::{Comparison, Filter, Kind, Measure, MoveTest, Moves, Op};
use super::geometry::{Designator, Pieces, shifted};
use super::parse::last_move_was;
use crate::rules::{Bitboard, Color};

/// Numbers the memos, and makes a transaction of each filter that has effects. Every query needs this.
pub(super) fn prepare(filter: Filter, memos: &mut usize) -> Filter {
    let Filter { mut op, kind, args, has_effects, .. } = filter;
    if let Op::Find { memo, .. } | Op::Sequence { memo, .. } = &mut op {
        *memo = *memos;
        *memos += 1;
    }
    let prepared = Filter::new(op, kind, Vec::from_iter(args.into_iter().map(|arg| prepare(arg, memos))));
    if has_effects { Filter::new(Op::Transaction, kind, [prepared]) } else { prepared }
}

/// Flattens the tree and puts cheap tests first. With `as_test`, only whether the filter matches is wanted.
pub(super) fn simplify(filter: Filter, as_test: bool) -> Filter {
    let Filter { op, kind, args, has_effects, .. } = filter;
    let op = match op {
        Op::Block | Op::NoTransform if as_test && !has_effects => Op::All,
        Op::Copies { count: false } | Op::Union if as_test && !has_effects => Op::Any,
        op => op,
    };
    let last = args.len().saturating_sub(1);
    let mut simple = Vec::with_capacity(args.len());
    for (index, arg) in args.into_iter().enumerate() {
        let is_test = match op {
            Op::All | Op::Any | Op::Not | Op::Find { .. } | Op::Sequence { .. } | Op::Copies { count: true } => true,
            Op::Each { .. } | Op::Move(_) => index == last,
            Op::Block => index != last || kind == Kind::Truth,
            Op::If => index == 0,
            _ => false,
        };
        let arg = simplify(arg, is_test);
        if matches!(op, Op::All | Op::Any) && arg.op == op { simple.extend(arg.args) } else { simple.push(arg) }
    }
    if matches!(op, Op::All | Op::Intersection) && !has_effects {
        simple.sort_by_cached_key(cost);
    }
    match op {
        Op::All | Op::Any if simple.len() == 1 && as_test => simple.remove(0),
        Op::Block if simple.len() == 1 => simple.remove(0),
        Op::All | Op::Any => Filter::truth(op, simple),
        _ => Filter::new(op, kind, simple),
    }
}

/// A guess at the time that a filter takes, less for those that nearly always fail.
fn cost(filter: &Filter) -> usize {
    let own = match &filter.op {
        Op::Mate | Op::Stalemate | Op::Initial | Op::Terminal => 0,
        Op::Move(test) if test.moves == Moves::Legal => 200,
        Op::Move(test) if test.castles.is_some() || test.promotes.is_some() || test.en_passant => return 1,
        Op::Designator(designator) if designator.squares.count() <= 8 => 1,
        Op::Check | Op::Attacks(_) | Op::Pawns(_) | Op::Measure(Measure::Power) | Op::Step(_) => 8,
        Op::Ray { .. } | Op::Pin(_) | Op::Between | Op::Year | Op::Rating(_) | Op::Tag(_) | Op::Player(_) => 16,
        Op::Each { .. } | Op::Find { .. } | Op::Sequence { .. } => 50,
        _ => 2,
    };
    own + filter.args.iter().map(cost).sum::<usize>()
}

/// A test that holds in a position if `filter` matches there or in any later one. Once it fails, replaying can stop.
///
/// It rests on what cannot be undone: the tags, the count of plies, castling rights, and the advance and loss of pawns.
pub(super) fn can_still_match(filter: &Filter) -> Filter {
    if is_about_tags(filter) {
        return filter.clone();
    }
    if filter.is_choice() {
        let choices = Vec::from_iter(filter.args.iter().map(can_still_match));
        return if choices.iter().any(Filter::is_always) { Filter::always() } else { Filter::truth(Op::Any, choices) };
    }
    let at_most =
        |op, most| Filter::number(Op::Compare(Comparison::AT_MOST), [Filter::number(op, []), Filter::literal(most)]);
    let needs = match (&filter.op, filter.bounds()) {
        (Op::Initial, _) => vec![at_most(Op::Ply, 0)],
        (Op::Designator(designator), _) => vec![enough_pawns(designator, 1)],
        (Op::Placement(parts), _) => {
            let squares = |part: &Designator| {
                part.squares.into_iter().map(|square| Designator::new(part.pieces, square.into())).collect::<Vec<_>>()
            };
            let each = parts.iter().flat_map(squares).map(|square| enough_pawns(&square, 1));
            parts.iter().map(|part| enough_pawns(part, part.squares.count() as i64)).chain(each).collect()
        }
        (_, Some((subject, range))) => match (&subject.op, subject.args.first().map(|set| &set.op)) {
            (Op::Ply | Op::MoveNumber, _) if *range.end() < i64::MAX => vec![at_most(subject.op.clone(), *range.end())],
            (Op::Measure(Measure::Count), Some(Op::Designator(pawns))) => vec![enough_pawns(pawns, *range.start())],
            (Op::Measure(Measure::Count), _) if *range.start() > 0 => vec![can_still_match(&subject.args[0])],
            _ => vec![can_still_match(subject)],
        },
        (Op::Move(MoveTest { castles: Some(_), moves, .. }), _) if filter.kind != Kind::Number => {
            let has_castled = (*moves == Moves::Previous).then(|| last_move_was("castle"));
            vec![Filter::truth(
                Op::Any,
                Vec::from_iter([Filter::truth(Op::CanCastle, [])].into_iter().chain(has_castled)),
            )]
        }
        // These look at earlier positions.
        (Op::At | Op::Find { backward: true, .. }, _) => Vec::new(),
        (Op::Move(test), _) if test.moves == Moves::Previous => Vec::new(),
        (Op::Sequence { pattern, .. }, _) if pattern.stride < 0 => Vec::new(),
        _ => filter.required_args().into_iter().map(can_still_match).collect(),
    };
    Filter::truth(Op::All, Vec::from_iter(needs.into_iter().filter(|need| !need.is_always())))
}

/// Whether a filter has one value for the whole game.
pub(super) fn is_about_tags(filter: &Filter) -> bool {
    let combines = |op: &Op| {
        matches!(op, Op::All | Op::Any | Op::Not | Op::Block | Op::Copies { .. } | Op::In | Op::Arithmetic(_))
            || matches!(op, Op::Compare(_) | Op::CompareTexts(_) | Op::Number(_) | Op::Text(_))
    };
    !filter.contains(&|op| !reads_tags(op) && !combines(op)) && filter.contains(&reads_tags)
}

pub(super) fn reads_tags(op: &Op) -> bool {
    matches!(op, Op::Result(_) | Op::Year | Op::Rating(_) | Op::Tag(_) | Op::Player(_))
}

/// Whether `count` pawns can still get to a designator's squares, if it is for one side's pawns.
fn enough_pawns(designator: &Designator, count: i64) -> Filter {
    let owner = Color::ALL.into_iter().find(|color| designator.pieces == Pieces::of(color.pawn()));
    let Some(color) = owner.filter(|_| count > 0) else { return Filter::always() };
    let retreat =
        |squares: Bitboard, _| (-1..=1).fold(squares, |all, files| all | shifted(squares, files, color.fold_wb(-1, 1)));
    let pawns = Filter::designator(designator.pieces, (0..7).fold(designator.squares, retreat));
    if count == 1 {
        pawns
    } else {
        Filter::number(Op::Compare(Comparison::AT_LEAST), [pawns.counted(), Filter::literal(count)])
    }
}
