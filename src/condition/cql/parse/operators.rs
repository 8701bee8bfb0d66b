//! The operators that stand between two filters, and their precedence.

use super::{Context, Parsed, Parser};
use crate::condition::cql::filter::{Arithmetic, Comparison, Filter, Kind, Op, Part};
use crate::condition::cql::geometry::Directions;

/// From the loosest to the tightest. A filter read at a level takes the operators of that level and of those after.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Or,
    And,
    In,
    Comparison,
    Sum,
    Product,
    Move,
    Union,
    Intersection,
    Attack,
    At,
}

impl Level {
    pub(super) fn of_operator(word: &str) -> Option<Level> {
        Some(match word {
            "or" => Level::Or,
            "and" => Level::And,
            "in" => Level::In,
            "<" | "<=" | "==" | "!=" | ">=" | ">" => Level::Comparison,
            "+" | "-" => Level::Sum,
            "*" | "/" | "%" => Level::Product,
            "|" => Level::Union,
            "&" => Level::Intersection,
            "attacks" | "attackedby" | "->" | "<-" => Level::Attack,
            ":" => Level::At,
            _ => return None,
        })
    }
}

pub(super) fn arithmetic(sign: &str) -> Op {
    Op::Arithmetic(match sign {
        "+" => Arithmetic::Add,
        "-" => Arithmetic::Subtract,
        "*" => Arithmetic::Multiply,
        "/" => Arithmetic::Divide,
        _ => Arithmetic::Remainder,
    })
}

impl Parser<'_> {
    pub(super) fn filter(&mut self, level: Level) -> Parsed {
        self.nested(self.context, |parser| {
            let start = parser.next;
            let left = parser.operand(level)?;
            parser.operators(left, level, start)
        })
    }

    /// Applies the operators that follow `left`, which started at token `start`.
    pub(super) fn operators(&mut self, mut left: Filter, loosest: Level, start: usize) -> Parsed {
        loop {
            self.check_depth(left.depth, start)?;
            let word = self.word();
            let level = match word {
                "--" | "[x]" => (self.ahead(0).adjoins && left.kind == Kind::Set).then_some(Level::Move),
                "*" | "+" if self.is_repeat(&left) => None,
                _ => Level::of_operator(word).filter(|&level| !self.belongs_outside(&left, level)),
            };
            left = match level.filter(|&level| level >= loosest) {
                Some(Level::Move) => self.dash(left)?,
                Some(level) => self.operator(left, word, level, start)?,
                None => return Ok(left),
            };
        }
    }

    /// A truth has no value to compare, so in `find all check >= 15` the comparison is left to the `find`.
    fn belongs_outside(&self, left: &Filter, level: Level) -> bool {
        left.kind == Kind::Truth && level > Level::And && self.depth > 1
    }

    /// Whether the `*` or `+` that comes next repeats a step, and is no arithmetic.
    fn is_repeat(&self, left: &Filter) -> bool {
        match self.context {
            Context::Plain | Context::Comment => false,
            Context::Line => left.kind != Kind::Number || !self.starts_filter(1),
            Context::Path => true,
        }
    }

    fn operator(&mut self, left: Filter, word: &str, level: Level, start: usize) -> Parsed {
        match level {
            Level::Or => self.chain(left, word, Level::And).map(|all| Filter::truth(Op::Any, all)),
            Level::And => self.chain(left, word, Level::In).map(|all| Filter::truth(Op::All, all)),
            Level::In => {
                let kind = if left.kind == Kind::Text { Kind::Text } else { Kind::Set };
                Ok(Filter::truth(Op::In, self.pair(left, kind, Level::Comparison, start)?))
            }
            Level::Comparison => self.comparison(left, word, start),
            Level::Sum if left.kind == Kind::Text => Err(self.unsupported(self.next, "+ of texts")),
            Level::Sum | Level::Product => {
                let tighter = if level == Level::Sum { Level::Product } else { Level::Move };
                Ok(Filter::number(arithmetic(word), self.pair(left, Kind::Number, tighter, start)?))
            }
            Level::Intersection if left.kind == Kind::Position => Err(self.unsupported(self.next, "& of positions")),
            Level::Union => Ok(Filter::set(Op::Union, self.sets(left, word, Level::Intersection, start)?)),
            Level::Intersection => Ok(Filter::set(Op::Intersection, self.sets(left, word, Level::Attack, start)?)),
            Level::Attack => {
                let mut sets = match word {
                    "->" | "<-" => self.sets(left, word, Level::At, start)?,
                    _ => self.pair(left, Kind::Set, Level::At, start)?.into(),
                };
                let value = if matches!(word, "attacks" | "->") { Part::First } else { Part::Last };
                if value == Part::Last {
                    sets.reverse();
                }
                let through = Op::Ray { directions: Directions::ANY, slides: true, value };
                Ok(Filter::set(if sets.len() == 2 { Op::Attacks(value) } else { through }, sets))
            }
            Level::At | Level::Move => {
                if matches!(left.op, Op::Move(_)) {
                    return Err(self.unsupported(self.next, ": after move"));
                }
                self.require(&left, Kind::Position, start)?;
                self.advance();
                let right = self.filter(Level::At)?;
                Ok(Filter::new(Op::At, right.kind, [left, right]))
            }
        }
    }

    /// `first` and each filter that `word` joins to it.
    fn chain(&mut self, first: Filter, word: &str, level: Level) -> Parsed<Vec<Filter>> {
        let mut filters = vec![first];
        while self.eat(word) {
            let start = self.next;
            filters.push(self.filter(level)?);
            self.refuse_constant(&filters[filters.len() - 1], start)?;
        }
        Ok(filters)
    }

    fn sets(&mut self, first: Filter, word: &str, level: Level, start: usize) -> Parsed<Vec<Filter>> {
        self.require(&first, Kind::Set, start)?;
        let mut sets = vec![first];
        while self.eat(word) {
            sets.push(self.typed(Kind::Set, level)?);
        }
        Ok(sets)
    }

    /// Both sides of the operator that comes next.
    fn pair(&mut self, left: Filter, kind: Kind, level: Level, start: usize) -> Parsed<[Filter; 2]> {
        self.require(&left, kind, start)?;
        self.advance();
        Ok([left, self.typed(kind, level)?])
    }

    fn comparison(&mut self, left: Filter, sign: &str, start: usize) -> Parsed {
        self.advance();
        let right = self.filter(Level::Comparison)?;
        let how = match sign {
            "<" => Comparison::LESS,
            "<=" => Comparison::AT_MOST,
            ">=" => Comparison::AT_LEAST,
            ">" => Comparison::GREATER,
            _ => Comparison::EQUAL,
        };
        let compared = match (left.kind, right.kind) {
            (Kind::Set, Kind::Set) if how == Comparison::EQUAL => Filter::truth(Op::SameSquares, [left, right]),
            (Kind::Set, Kind::Set) => {
                let error = self.syntax(start, format!("`{sign}` cannot compare two sets"));
                return Err(error.advise("to compare their sizes, put `#` before each"));
            }
            (Kind::Set | Kind::Number, Kind::Set | Kind::Number) => {
                Filter::number(Op::Compare(how), [left.counted(), right.counted()])
            }
            (Kind::Position, Kind::Position) => Filter::new(Op::Compare(how), Kind::Position, [left, right]),
            (Kind::Text, Kind::Text) => Filter::new(Op::CompareTexts(how), Kind::Text, [left, right]),
            (left, right) => {
                return Err(self.syntax(start, format!("cannot compare {} with {}", left.name(), right.name())));
            }
        };
        Ok(if sign == "!=" { Filter::truth(Op::Not, [compared]) } else { compared })
    }
}
