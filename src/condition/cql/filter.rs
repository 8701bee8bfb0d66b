//! A query as a tree of filters. The parser builds it with its types checked and its transforms expanded.

use std::cmp::Ordering;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::geometry::{Designator, Directions, Pieces};
use crate::game::Outcome;
use crate::rules::{Bitboard, CastlingSide, Color};

/// The type of a filter's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Truth,
    Number,
    Set,
    Text,
    /// A position of the game, which is computed as its ply.
    Position,
}

impl Kind {
    pub(super) fn name(self) -> &'static str {
        match self {
            Kind::Truth => "true or false",
            Kind::Number => "a number",
            Kind::Set => "a set of squares",
            Kind::Text => "a text",
            Kind::Position => "a position",
        }
    }
}

/// An operation and its arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Filter {
    pub op: Op,
    pub args: Vec<Filter>,
    pub kind: Kind,
    /// Whether it, or a filter in it, makes a comment or a sort value.
    pub writes_notes: bool,
    /// Whether running it changes anything, so that it may be neither skipped nor moved.
    pub has_effects: bool,
    pub reads_variables: bool,
    /// The number of filters in the tree.
    pub size: usize,
    pub depth: usize,
}

/// What a filter does. Its arguments are named in brackets, in order.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Op {
    ToMove(Color),
    Check,
    Mate,
    Stalemate,
    /// Some side has a right to castle. No query can say this; it serves to stop a search.
    CanCastle,
    Initial,
    Terminal,
    Result(Outcome),
    /// `fen`: every square of each designator holds one of its pieces.
    Placement(Vec<Designator>),
    Not,
    All,
    Any,
    /// (part, whole), both sets or both texts.
    In,
    SameSquares,
    CompareTexts(Comparison),
    /// (value)
    Assign(usize, Assignment),
    Comment,

    Number(i64),
    /// `white` and `black`, which are 1 and -1.
    Side(Color),
    SideToMove,
    Ply,
    MoveNumber,
    Year,
    /// With no colour, the higher rating.
    Rating(Option<Color>),
    /// (set)
    Measure(Measure),
    Arithmetic(Arithmetic),
    Compare(Comparison),
    /// (number): the position at that ply.
    Position,

    Designator(Designator),
    Union,
    Intersection,
    Complement,
    /// (attackers, targets), with the value of the part named.
    Attacks(Part),
    /// (each set along the line). With `slides` the first must be a piece that moves along it.
    Ray {
        directions: Directions,
        slides: bool,
        value: Part,
    },
    /// (from, through, to), with the index of the one that gives the value.
    Pin(usize),
    Between,
    /// (set, fewest steps, most steps)
    Step(Directions),
    /// (set): its light squares, or its dark ones.
    Shade {
        light: bool,
    },
    Pawns(PawnFeature),

    Text(Arc<str>),
    Tag(Arc<str>),
    /// With no colour, both names on two lines.
    Player(Option<Color>),

    Variable(usize),
    /// `{…}`: needs all, and has the last one's value.
    Block,
    /// (condition, then, else)
    If,
    /// (position, filter)
    At,
    NoTransform,
    /// The copies that a transform made. With `count` the value is how many match.
    Copies {
        count: bool,
    },
    /// (set, body): `square` and `piece`.
    Each {
        variable: usize,
        follows_piece: bool,
        all: bool,
    },
    /// (body). With `count` the value is how many positions match, which must be in that range.
    Find {
        backward: bool,
        count: Option<RangeInclusive<i64>>,
        memo: usize,
    },
    /// (from, to, captured, a filter for the position after)
    Move(MoveTest),
    /// (each step): `line` and `path`.
    Sequence {
        pattern: Arc<Pattern>,
        memo: usize,
    },
    /// (value), with the index of the sort key.
    Sort(usize),
    /// (filter), which has effects: runs all of it, and takes back its notes if it fails.
    Transaction,
}

/// Which end of an attack or a ray is its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Part {
    First,
    Last,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Assignment {
    Value,
    /// `=?`
    UnlessEmpty,
    /// `piece x =`
    Piece,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Measure {
    Count,
    Power,
    File,
    Rank,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Min,
    Max,
    Abs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum PawnFeature {
    Isolated,
    Connected,
    Doubled,
    Passed,
}

/// The orderings that a comparison accepts: a bit each for less, equal and greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Comparison(u8);

impl Comparison {
    pub(super) const LESS: Comparison = Comparison(0b001);
    pub(super) const AT_MOST: Comparison = Comparison(0b011);
    pub(super) const EQUAL: Comparison = Comparison(0b010);
    pub(super) const AT_LEAST: Comparison = Comparison(0b110);
    pub(super) const GREATER: Comparison = Comparison(0b100);

    #[inline]
    pub(super) fn accepts(self, ordering: Ordering) -> bool {
        self.0 >> (ordering as i8 + 1) & 1 != 0
    }

    /// The same comparison with its sides exchanged.
    fn reversed(self) -> Comparison {
        Comparison(self.0.reverse_bits() >> 5)
    }

    /// The numbers that compare so with `limit`.
    fn range(self, limit: i64) -> RangeInclusive<i64> {
        let strict = i64::from(!self.accepts(Ordering::Equal));
        let least = if self.accepts(Ordering::Less) { i64::MIN } else { limit.saturating_add(strict) };
        least..=if self.accepts(Ordering::Greater) { i64::MAX } else { limit.saturating_sub(strict) }
    }
}

/// Which moves a move filter looks at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Moves {
    #[default]
    Next,
    Previous,
    Legal,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct MoveTest {
    pub moves: Moves,
    pub captures: bool,
    pub en_passant: bool,
    pub null: bool,
    /// `Some(None)` is either side.
    pub castles: Option<Option<CastlingSide>>,
    /// Colour plays no part.
    pub promotes: Option<Pieces>,
    /// Written as `--` or `[x]`, for which castling moves the rook as well as the king.
    pub dash: bool,
    /// For a set, the index of the argument whose squares are the value.
    pub value: usize,
}

/// A regular expression over the positions of a game.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Pattern {
    pub program: Vec<Instruction>,
    /// The steps that every match passes.
    pub required: Vec<usize>,
    /// The plies from one step to the next, negative for `<--`.
    pub stride: isize,
    /// A `path` counts moves, where a `line` counts positions.
    pub counts_moves: bool,
    pub length: Option<RangeInclusive<i64>>,
    pub nestban: bool,
    pub first_match: bool,
}

/// Offsets count from the instruction itself, so that a repeat can copy its body. The end is a match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Instruction {
    Test {
        step: usize,
        advances: bool,
    },
    /// Goes on, and later tries again from the offset.
    Fork(usize),
    Back(usize),
}

impl Filter {
    pub(super) fn new(op: Op, kind: Kind, args: impl Into<Vec<Filter>>) -> Filter {
        let args = args.into();
        let writes_notes = matches!(op, Op::Comment | Op::Sort(_)) || args.iter().any(|arg| arg.writes_notes);
        let keeps_state = match &op {
            Op::Sequence { pattern, .. } => pattern.nestban,
            op => matches!(op, Op::Assign(..)),
        };
        Filter {
            writes_notes,
            has_effects: writes_notes || keeps_state || args.iter().any(|arg| arg.has_effects),
            reads_variables: matches!(op, Op::Variable(_)) || args.iter().any(|arg| arg.reads_variables),
            size: 1 + args.iter().map(|arg| arg.size).sum::<usize>(),
            depth: 1 + args.iter().map(|arg| arg.depth).max().unwrap_or(0),
            op,
            args,
            kind,
        }
    }

    pub(super) fn truth(op: Op, args: impl Into<Vec<Filter>>) -> Filter {
        Filter::new(op, Kind::Truth, args)
    }

    pub(super) fn set(op: Op, args: impl Into<Vec<Filter>>) -> Filter {
        Filter::new(op, Kind::Set, args)
    }

    pub(super) fn number(op: Op, args: impl Into<Vec<Filter>>) -> Filter {
        Filter::new(op, Kind::Number, args)
    }

    pub(super) fn always() -> Filter {
        Filter::truth(Op::All, [])
    }

    pub(super) fn is_always(&self) -> bool {
        self.op == Op::All && self.args.is_empty()
    }

    pub(super) fn literal(number: i64) -> Filter {
        Filter::number(Op::Number(number), [])
    }

    pub(super) fn designator(pieces: Pieces, squares: Bitboard) -> Filter {
        Filter::set(Op::Designator(Designator::new(pieces, squares)), [])
    }

    pub(super) fn anywhere() -> Filter {
        Filter::designator(Pieces::ANYTHING, Bitboard::FULL)
    }

    /// A set as its size, and anything else as it is.
    pub(super) fn counted(self) -> Filter {
        if self.kind == Kind::Set { Filter::number(Op::Measure(Measure::Count), [self]) } else { self }
    }

    /// For a comparison with a literal number: the other side, and the values of it that pass.
    pub(super) fn bounds(&self) -> Option<(&Filter, RangeInclusive<i64>)> {
        let (inner, range) = match (&self.op, &self.args[..]) {
            (Op::Compare(how), [left, Filter { op: Op::Number(limit), .. }]) => (left, how.range(*limit)),
            (Op::Compare(how), [Filter { op: Op::Number(limit), .. }, right]) => (right, how.reversed().range(*limit)),
            _ => return None,
        };
        // `4 <= P < 7` compares 4 with the value of `P < 7`, which is that of its left side.
        match inner.bounds() {
            Some((subject, more)) if std::ptr::eq(subject, &inner.args[0]) => {
                Some((subject, *range.start().max(more.start())..=*range.end().min(more.end())))
            }
            _ => Some((inner, range)),
        }
    }

    /// The arguments that must match, in some position, for this filter to match.
    pub(super) fn required_args(&self) -> Vec<&Filter> {
        match &self.op {
            _ if self.is_conjunction() => self.args.iter().collect(),
            Op::At | Op::Compare(_) => self.args.iter().collect(),
            Op::Intersection | Op::Attacks(_) | Op::Ray { .. } | Op::Pin(_) | Op::Between => self.args.iter().collect(),
            Op::Step(_) | Op::Shade { .. } | Op::Each { all: false, .. } => self.args.iter().collect(),
            Op::Move(_) if self.kind != Kind::Number => self.args.iter().collect(),
            Op::Find { count, .. } if count.as_ref().is_none_or(|count| *count.start() > 0) => vec![&self.args[0]],
            Op::Sequence { pattern, .. } => pattern.required.iter().map(|&step| &self.args[step]).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether it matches just when all its arguments do, in the same position.
    pub(super) fn is_conjunction(&self) -> bool {
        matches!(self.op, Op::All | Op::Block | Op::NoTransform | Op::Sort(_) | Op::Transaction)
    }

    /// Whether it matches just when one of its arguments does.
    pub(super) fn is_choice(&self) -> bool {
        matches!(self.op, Op::Any | Op::Union | Op::Copies { count: false })
    }

    /// Whether any filter of the tree does something.
    pub(super) fn contains(&self, wanted: &impl Fn(&Op) -> bool) -> bool {
        wanted(&self.op) || self.args.iter().any(|arg| arg.contains(wanted))
    }
}
