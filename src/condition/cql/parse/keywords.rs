//! The filters that start with a keyword or a sign.

use foldhash::HashSet;

use super::lexer::Token;
use super::{Level, Parsed, Parser};
use crate::condition::cql::filter::{Arithmetic, Comparison, Filter, Kind, Measure, Op, Part, PawnFeature};
use crate::condition::cql::geometry::{Designator, Directions, Pieces};
use crate::condition::cql::transform::Transform;
use crate::condition::cql::{CqlProblem, SortOrder, limits};
use crate::rules::{Bitboard, Color, Role, Square};

/// The filters that are one word.
fn simple(word: &str) -> Option<Filter> {
    let position = |ply| Filter::new(Op::Position, Kind::Position, [ply]);
    let moved =
        |by| Filter::number(Op::Arithmetic(Arithmetic::Add), [Filter::number(Op::Ply, []), Filter::literal(by)]);
    let (op, kind) = match word {
        "true" => (Op::All, Kind::Truth),
        "false" => (Op::Any, Kind::Truth),
        "wtm" => (Op::ToMove(Color::White), Kind::Truth),
        "btm" => (Op::ToMove(Color::Black), Kind::Truth),
        "check" => (Op::Check, Kind::Truth),
        "mate" => (Op::Mate, Kind::Truth),
        "stalemate" => (Op::Stalemate, Kind::Truth),
        "initial" => (Op::Initial, Kind::Truth),
        "terminal" => (Op::Terminal, Kind::Truth),
        "white" => (Op::Side(Color::White), Kind::Number),
        "black" => (Op::Side(Color::Black), Kind::Number),
        "sidetomove" => (Op::SideToMove, Kind::Number),
        "ply" => (Op::Ply, Kind::Number),
        "movenumber" => (Op::MoveNumber, Kind::Number),
        "year" => (Op::Year, Kind::Number),
        "isolatedpawns" => (Op::Pawns(PawnFeature::Isolated), Kind::Set),
        "connectedpawns" => (Op::Pawns(PawnFeature::Connected), Kind::Set),
        "doubledpawns" => (Op::Pawns(PawnFeature::Doubled), Kind::Set),
        "passedpawns" => (Op::Pawns(PawnFeature::Passed), Kind::Set),
        "initialposition" => return Some(position(Filter::literal(0))),
        "currentposition" => return Some(position(moved(0))),
        "parent" => return Some(position(moved(-1))),
        "child" => return Some(position(moved(1))),
        _ => return None,
    };
    Some(Filter::new(op, kind, []))
}

/// The first field of a FEN, which may also have `A`, `a`, `_` and `.` for anything.
fn placement(fen: &str) -> Option<Vec<Designator>> {
    let ranks: Vec<_> = fen.split_whitespace().next()?.split('/').collect();
    let mut parts: Vec<Designator> = Vec::new();
    for (rank, letters) in <[&str; 8]>::try_from(ranks).ok()?.into_iter().rev().enumerate() {
        let mut contents = Vec::new();
        for letter in letters.chars() {
            match letter.to_digit(9) {
                Some(count) => contents.extend((0..count).map(|_| Pieces::EMPTY)),
                None => contents.push(if letter == '.' { Pieces::ANYTHING } else { Pieces::from_char(letter)? }),
            }
        }
        for (file, pieces) in <[Pieces; 8]>::try_from(contents).ok()?.into_iter().enumerate() {
            let square = Square::ALL[8 * rank + file];
            match parts.iter_mut().find(|part| part.pieces == pieces) {
                Some(part) => part.squares.add(square),
                None => parts.push(Designator::new(pieces, square.into())),
            }
        }
    }
    Some(parts)
}

impl Parser<'_> {
    /// The filter that `word` starts, if it is a keyword. It was token `start`, and has been read.
    pub(super) fn keyword(&mut self, word: &str, start: usize) -> Parsed<Option<Filter>> {
        if word == "child" && self.word() == "(" && self.ahead(0).adjoins {
            return Err(self.unsupported(start, "child(…)"));
        }
        if let Some(filter) = simple(word) {
            return Ok(Some(filter));
        }
        if let Some(transforms) = Transform::named(word) {
            return self.transform(&transforms, start).map(Some);
        }
        if let Some(directions) = Directions::named(word) {
            return self.step(directions).map(Some);
        }
        let filter = match word {
            "not" => self.prefix(Op::Not, Kind::Truth, None, Level::In),
            "~" => self.prefix(Op::Complement, Kind::Set, Some(Kind::Set), Level::Attack),
            "light" | "dark" => {
                self.prefix(Op::Shade { light: word == "light" }, Kind::Set, Some(Kind::Set), Level::At)
            }
            "#" => self.measure(Measure::Count),
            "power" => self.measure(Measure::Power),
            "file" => self.measure(Measure::File),
            "rank" => self.measure(Measure::Rank),
            "-" => self.negation(),
            "abs" => self.prefix(Op::Arithmetic(Arithmetic::Abs), Kind::Number, Some(Kind::Number), Level::Sum),
            "min" => self.call(Op::Arithmetic(Arithmetic::Min), Kind::Number, start),
            "max" => self.call(Op::Arithmetic(Arithmetic::Max), Kind::Number, start),
            "position" => self.prefix(Op::Position, Kind::Position, Some(Kind::Number), Level::Sum),
            "between" => self.call(Op::Between, Kind::Set, start),
            "ray" | "xray" => self.ray(word == "xray", start),
            "pin" => self.pin(),
            "fen" => self.fen(start),
            "result" => Err(self.expected("1-0, 0-1 or 1/2-1/2")),
            "elo" => Ok(Filter::number(Op::Rating(self.eat_color()), [])),
            "player" | "event" | "site" | "date" | "eventdate" | "eco" | "tag" => self.tag(word),
            "if" => self.branches(),
            "notransform" => self.condition().map(|inner| Filter::new(Op::NoTransform, inner.kind, [inner])),
            "find" => self.find(),
            "sort" => self.sort(start),
            "comment" => self.comment(),
            "square" | "piece" | "[forall]" => self.iteration(word),
            "move" => self.move_filter(start),
            "castle" | "o-o" | "o-o-o" | "enpassant" | "nullmove" => Ok(super::moves::last_move_was(word)),
            "legal" | "currentmove" | "countmoves" => self.dash_prefix(word),
            "line" => self.line(start),
            "path" => self.path(),
            _ => return Ok(None),
        };
        filter.map(Some)
    }

    fn prefix(&mut self, op: Op, kind: Kind, takes: Option<Kind>, level: Level) -> Parsed {
        let argument = match takes {
            Some(takes) => self.typed(takes, level)?,
            None => self.filter(level)?,
        };
        Ok(Filter::new(op, kind, [argument]))
    }

    fn measure(&mut self, measure: Measure) -> Parsed {
        self.prefix(Op::Measure(measure), Kind::Number, Some(Kind::Set), Level::Union)
    }

    fn negation(&mut self) -> Parsed {
        let number = self.typed(Kind::Number, Level::Move)?;
        Ok(match number.op {
            Op::Number(number) => Filter::literal(number.saturating_neg()),
            _ => Filter::number(Op::Arithmetic(Arithmetic::Subtract), [Filter::literal(0), number]),
        })
    }

    /// A filter with a list of arguments of its own type.
    fn call(&mut self, op: Op, kind: Kind, start: usize) -> Parsed {
        let args = self.list(["(", ")"], |parser| parser.typed(kind, Level::Or))?;
        match (&op, args.len()) {
            (Op::Between, 0 | 1 | 3..) => Err(self.syntax(start, "`between` takes two sets")),
            (_, 0 | 1) => Err(self.syntax(start, "this takes two arguments or more")),
            _ => Ok(Filter::new(op, kind, args)),
        }
    }

    fn ray(&mut self, slides: bool, start: usize) -> Parsed {
        let mut named = Vec::new();
        while let Some(directions) = Directions::named(self.word()) {
            named.push(directions);
            self.advance();
        }
        let directions = named.into_iter().reduce(Directions::with).unwrap_or(Directions::ANY);
        self.call(Op::Ray { directions, slides, value: Part::Last }, Kind::Set, start)
    }

    fn pin(&mut self) -> Parsed {
        let (mut parts, mut first) = ([None, None, None], None);
        while let Some(index) = ["from", "through", "to"].iter().position(|&word| word == self.word()) {
            if parts[index].is_some() {
                return Err(self.syntax(self.next, "`pin` has this part already"));
            }
            self.advance();
            parts[index] = Some(self.typed(Kind::Set, Level::At)?);
            first.get_or_insert(index);
        }
        let defaults = [Pieces::OCCUPIED, Pieces::OCCUPIED, Pieces::of_role(Role::King)];
        let or_default = |(part, pieces): (Option<_>, _)| part.unwrap_or(Filter::designator(pieces, Bitboard::FULL));
        Ok(Filter::set(Op::Pin(first.unwrap_or(1)), Vec::from_iter(parts.into_iter().zip(defaults).map(or_default))))
    }

    fn step(&mut self, directions: Directions) -> Parsed {
        let start = self.next;
        let mut bound = || self.eat_integer().map(Filter::literal).or_else(|| self.eat_number_variable());
        let [fewest, most] = match bound() {
            Some(fewest) => [fewest.clone(), bound().unwrap_or(fewest)],
            None => [1, 7].map(Filter::literal),
        };
        if matches!((&fewest.op, &most.op), (Op::Number(fewest), Op::Number(most)) if fewest > most) {
            return Err(self.syntax(start, "the smaller number comes first"));
        }
        Ok(Filter::set(Op::Step(directions), [self.typed(Kind::Set, Level::At)?, fewest, most]))
    }

    fn fen(&mut self, start: usize) -> Parsed {
        let fen = self.eat_text().ok_or_else(|| self.unsupported(start, "fen with no text after it"))?;
        let parts = placement(fen).ok_or_else(|| self.syntax(start + 1, "a FEN has eight ranks of eight squares"))?;
        Ok(Filter::truth(Op::Placement(parts), []))
    }

    fn eat_color(&mut self) -> Option<Color> {
        Color::ALL.into_iter().find(|color| self.eat(color.fold_wb("white", "black")))
    }

    /// A tag's text, or with a text after it, whether it has that.
    fn tag(&mut self, word: &str) -> Parsed {
        let op = match word {
            "player" => Op::Player(self.eat_color()),
            "event" => Op::Tag("Event".into()),
            "site" => Op::Tag("Site".into()),
            "date" => Op::Tag("Date".into()),
            "eventdate" => Op::Tag("EventDate".into()),
            "eco" => Op::Tag("ECO".into()),
            _ => Op::Tag(self.eat_text().ok_or_else(|| self.expected("a tag's name in quotation marks"))?.into()),
        };
        let tag = Filter::new(op, Kind::Text, []);
        Ok(match self.peek() {
            Token::Text(_) if self.context != super::Context::Comment => {
                Filter::truth(Op::In, [self.operand(Level::At)?, tag])
            }
            _ => tag,
        })
    }

    fn branches(&mut self) -> Parsed {
        let condition = self.condition()?;
        self.eat("then");
        let then = self.filter(Level::Or)?;
        let otherwise = if self.eat("else") { self.filter(Level::Or)? } else { Filter::always() };
        let kind = if then.kind == otherwise.kind { then.kind } else { Kind::Truth };
        Ok(Filter::new(Op::If, kind, [condition, then, otherwise]))
    }

    fn find(&mut self) -> Parsed {
        let (mut backward, mut count) = (false, None);
        loop {
            if self.eat("<--") {
                backward = true;
            } else if self.eat("all") {
                count = Some(1..=i64::MAX);
            } else if let Some(range) = self.eat_range()? {
                count = Some(range);
            } else if !self.eat("quiet") {
                break;
            }
        }
        let kind = if count.is_some() { Kind::Number } else { Kind::Position };
        Ok(Filter::new(Op::Find { backward, count, memo: 0 }, kind, [self.condition()?]))
    }

    fn sort(&mut self, start: usize) -> Parsed {
        let least_first = self.eat("min");
        let _ = !least_first && self.ahead(1).token != Token::Word("(") && self.eat("max");
        self.eat("quiet");
        let label = self.eat_text().unwrap_or_default().to_owned();
        let mut value = self.filter(Level::Or)?;
        if value.kind == Kind::Set {
            value = Filter::number(Op::Compare(Comparison::GREATER), [value.counted(), Filter::literal(0)]);
        }
        if !matches!(value.kind, Kind::Number | Kind::Text) {
            return Err(self.syntax(start, format!("cannot sort by what is {}", value.kind.name())));
        }
        let order = SortOrder { label, least_first };
        let same = self.sorts.iter().position(|other| *other == order && !order.label.is_empty());
        let key = same.unwrap_or_else(|| {
            self.sorts.push(order);
            self.sorts.len() - 1
        });
        Ok(Filter::new(Op::Sort(key), value.kind, [value]))
    }

    pub(super) fn comment(&mut self) -> Parsed {
        let part = |parser: &mut Self| parser.nested(super::Context::Comment, |parser| parser.filter(Level::Or));
        let parts = if self.word() == "(" { self.list(["(", ")"], part)? } else { vec![self.filter(Level::Sum)?] };
        Ok(Filter::truth(Op::Comment, parts))
    }

    fn transform(&mut self, transforms: &[Transform], start: usize) -> Parsed {
        let count = self.eat("count");
        if matches!((self.peek(), self.starts_filter(1)), (Token::Number(_), true))
            && self.ahead(1).token != Token::Word("-")
        {
            return Err(self.unsupported(self.next, "a range after a transform").advise("compare its `count`"));
        }
        let inner = self.filter(Level::Or)?;
        if transforms.iter().any(Transform::shifts) && inner.contains(&|op| matches!(op, Op::Placement(_))) {
            return Err(self.unsupported(start, "a shift of a fen"));
        }
        let kind = if count { Kind::Number } else { inner.kind };
        // Transforms in a row make one set of copies.
        let originals = if inner.op == (Op::Copies { count: false }) { inner.args } else { vec![inner] };
        let (mut copies, mut seen) = (Vec::new(), HashSet::default());
        for original in &originals {
            self.expand_by(original.size.saturating_mul(transforms.len()), start)?;
            let made = transforms.iter().filter_map(|transform| transform.apply(original));
            copies.extend(made.filter(|copy| seen.insert(copy.clone())));
            if copies.len() > limits::COPIES {
                return Err(self.problem(start, CqlProblem::TooLarge { what: "copies", limit: limits::COPIES }));
            }
        }
        Ok(Filter::new(Op::Copies { count }, kind, copies))
    }
}
