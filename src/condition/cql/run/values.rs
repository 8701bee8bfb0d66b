//! Variables, texts, comments and sort values: the filters that are rare enough to box what they compute.

use std::borrow::Cow;

use super::Run;
use crate::condition::cql::SortValue;
use crate::condition::cql::filter::{Assignment, Filter, Kind, Op};
use crate::game::{ROSTER, roster_place};
use crate::rules::{Bitboard, Color};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Value {
    True,
    /// A number, or the ply of a position.
    Number(i64),
    Set(Bitboard),
    /// A piece, wherever it stands.
    Piece(u8),
    Text(String),
}

impl Value {
    pub(super) fn number(self) -> Option<i64> {
        if let Value::Number(number) = self { Some(number) } else { None }
    }
}

/// What a filter has to say about a game, if the position matches.
#[derive(Clone, Debug)]
pub(in crate::condition::cql) enum Note {
    Comment { ply: usize, text: String },
    Sort { key: usize, value: SortValue },
}

/// What a note costs in steps, beside its text. Notes are stored, so this bounds their memory.
const NOTE_STEPS: usize = 64;

impl<'a> Run<'a> {
    /// The value of a filter of any type. A set has one even if it is empty.
    fn value(&mut self, filter: &Filter, ply: usize) -> Option<Value> {
        match filter.kind {
            Kind::Truth => self.holds(filter, ply).then_some(Value::True),
            Kind::Number | Kind::Position => self.number(filter, ply).map(Value::Number),
            Kind::Set => Some(Value::Set(self.set(filter, ply))),
            Kind::Text => self.text(filter, ply).map(|text| Value::Text(text.into_owned())),
        }
    }

    pub(super) fn squares_of(&mut self, value: &Value, ply: usize) -> Bitboard {
        match *value {
            Value::Set(squares) => squares,
            Value::Piece(piece) => self.game.square_of(piece, ply).into_iter().collect(),
            _ => Bitboard::EMPTY,
        }
    }

    pub(super) fn bind(&mut self, variable: usize, value: Value) {
        if self.variables[variable].as_ref() != Some(&value) {
            self.variables[variable] = Some(value);
            self.generation = self.generation.wrapping_add(1);
        }
    }

    /// Runs a filter that has no function for its own type.
    pub(super) fn act(&mut self, filter: &Filter, ply: usize) -> Option<Value> {
        let args = &filter.args[..];
        match filter.op {
            Op::Variable(variable) => return self.variables[variable].clone(),
            Op::Transaction => return self.transaction(&args[0], ply),
            Op::In => {
                let part = self.text(&args[0], ply)?;
                self.text(&args[1], ply).filter(|whole| whole.contains(&*part))?;
            }
            Op::Assign(variable, how) => {
                let value = match (how, self.value(&args[0], ply)?) {
                    (Assignment::Piece, Value::Set(set)) => {
                        Value::Piece(self.game.piece_on(set.single_square()?, ply)?)
                    }
                    (Assignment::UnlessEmpty, Value::Set(Bitboard::EMPTY)) => return None,
                    (_, value) => value,
                };
                self.bind(variable, value);
            }
            Op::Comment => {
                let text: String = args.iter().map(|arg| self.describe(arg, ply)).collect();
                self.note(text.len(), Note::Comment { ply, text });
            }
            Op::Sort(key) => {
                let value = self.value(&args[0], ply)?;
                match &value {
                    Value::Text(text) => {
                        self.note(text.len(), Note::Sort { key, value: SortValue::Text(text.clone()) })
                    }
                    other => self.note(0, Note::Sort { key, value: SortValue::Number(other.clone().number()?) }),
                }
                return Some(value);
            }
            _ => unreachable!("{:?} is run by the function for its type", filter.op),
        }
        Some(Value::True)
    }

    fn note(&mut self, bytes: usize, note: Note) {
        if self.spend(NOTE_STEPS + bytes) {
            self.notes.push(note);
        }
    }

    fn transaction(&mut self, filter: &Filter, ply: usize) -> Option<Value> {
        let notes = self.notes.len();
        let value = match filter.op {
            // Each copy that matches writes its notes.
            Op::Copies { .. } if filter.kind == Kind::Truth && filter.writes_notes => {
                (filter.args.iter().filter(|copy| self.holds(copy, ply)).count() > 0).then_some(Value::True)
            }
            _ => self.value(filter, ply),
        };
        if matches!(value, None | Some(Value::Set(Bitboard::EMPTY))) {
            self.notes.truncate(notes);
        }
        value
    }

    /// A tag of the roster is never missing, since a database does not tell missing from unknown.
    fn tag(&self, name: &str) -> Option<&'a str> {
        self.tags.get(name).or_else(|| roster_place(name).map(|place| ROSTER[place].1))
    }

    pub(super) fn text<'f>(&mut self, filter: &'f Filter, ply: usize) -> Option<Cow<'f, str>>
    where
        'a: 'f,
    {
        let args = &filter.args[..];
        match &filter.op {
            Op::Text(text) => Some(Cow::Borrowed(text)),
            Op::Tag(name) => self.tag(name).map(Cow::Borrowed),
            Op::Player(Some(color)) => self.tag(color.fold_wb("White", "Black")).map(Cow::Borrowed),
            Op::Player(None) => Some([self.tag("White")?, self.tag("Black")?].join("\n").into()),
            Op::CompareTexts(how) => {
                let left = self.text(&args[0], ply)?;
                how.accepts(left.cmp(&self.text(&args[1], ply)?)).then_some(left)
            }
            Op::Copies { .. } => args.iter().filter_map(|copy| self.text(copy, ply)).max(),
            Op::Block | Op::If | Op::At | Op::NoTransform => {
                self.branch(filter, ply).and_then(|(f, at)| self.text(f, at))
            }
            _ => match self.act(filter, ply)? {
                Value::Text(text) => Some(text.into()),
                _ => None,
            },
        }
    }

    /// A filter's value as a comment prints it.
    fn describe(&mut self, filter: &Filter, ply: usize) -> String {
        let value = if let Op::Variable(_) = filter.op { self.act(filter, ply) } else { self.value(filter, ply) };
        match value {
            None => "<false>".to_owned(),
            Some(Value::True) => "<true>".to_owned(),
            Some(Value::Text(text)) => text,
            Some(Value::Number(at)) if filter.kind == Kind::Position => {
                let number = self.number(&Filter::number(Op::MoveNumber, []), at as usize).unwrap_or_default();
                format!("move {number}({})", self.position(at as usize).turn().fold_wb("wtm", "btm"))
            }
            Some(Value::Number(number)) => number.to_string(),
            Some(Value::Set(squares)) => match squares.single_square() {
                Some(square) => square.to_string(),
                None => format!("[{}]", Vec::from_iter(squares.into_iter().map(|s| s.to_string())).join(",")),
            },
            Some(Value::Piece(piece)) => {
                let (square, position) = (self.game.square_of(piece, ply), self.position(ply));
                let named = square.and_then(|square| {
                    let color = Color::from_white(position.by_color(Color::White).contains(square));
                    Some(format!("{}{square}", position.role_at(square)?.of(color).char()))
                });
                named.unwrap_or_else(|| "[]".to_owned())
            }
        }
    }
}
