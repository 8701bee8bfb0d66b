//! Variables: their assignment, their use, and `square` and `piece`, which bind one.

use super::lexer::{self, Token};
use super::operators::arithmetic;
use super::{Level, Parsed, Parser, words};
use crate::condition::cql::CqlProblem;
use crate::condition::cql::filter::{Assignment, Filter, Kind, Op};

/// A variable's index among these is its number in the filters.
pub(super) struct Variable<'a> {
    /// Empty once it is out of scope.
    name: &'a str,
    kind: Kind,
}

impl<'a> Parser<'a> {
    fn look_up(&self, name: &str) -> Option<usize> {
        self.variables.iter().rposition(|variable| variable.name == name && !name.is_empty())
    }

    fn read(&self, name: &str) -> Option<Filter> {
        self.look_up(name).map(|index| Filter::new(Op::Variable(index), self.variables[index].kind, []))
    }

    fn declare(&mut self, name: &'a str, kind: Kind) -> usize {
        self.variables.push(Variable { name, kind });
        self.variables.len() - 1
    }

    pub(super) fn eat_number_variable(&mut self) -> Option<Filter> {
        self.read(self.word()).filter(|variable| variable.kind == Kind::Number).inspect(|_| self.advance())
    }

    /// What a word that is no keyword starts. It was token `start`, and has been read.
    pub(super) fn variable(&mut self, name: &'a str, level: Level, start: usize) -> Parsed {
        // In `--x=Q` the `=` is a promotion.
        let sign = if level <= Level::Comparison { self.word() } else { "" };
        if self.eat("[element]") {
            return self.each(name, false, false);
        }
        if matches!(sign, "=" | "=?") {
            self.advance();
            let how = if sign == "=" { Assignment::Value } else { Assignment::UnlessEmpty };
            let value =
                if sign == "=" { self.filter(Level::Comparison)? } else { self.typed(Kind::Set, Level::Union)? };
            return self.assign(name, how, value, start);
        }
        let variable = self.read(name).ok_or_else(|| self.unknown(name, start))?;
        if !matches!(sign, "+=" | "-=" | "*=" | "/=" | "%=") {
            return Ok(variable);
        }
        self.require(&variable, Kind::Number, start)?;
        self.advance();
        let value = Filter::number(arithmetic(&sign[..1]), [variable, self.typed(Kind::Number, Level::Sum)?]);
        self.assign(name, Assignment::Value, value, start)
    }

    fn unknown(&self, word: &str, start: usize) -> crate::condition::cql::CqlError {
        if words::is_unsupported(word) {
            return self.unsupported(start, word);
        }
        if words::is_parameter(word) {
            return self.syntax(start, format!("`{word}` is a parameter, and no filter before it takes it"));
        }
        if word == "cql" {
            return self.syntax(start, "`cql(…)` comes once, at the start");
        }
        let before_square = word.trim_end_matches(|c| matches!(c, 'a'..='h' | '1'..='8'));
        if before_square.len() == 2 && before_square.len() < word.len() && before_square.ends_with('x') {
            let (mover, square) = (&word[..1], &word[2..]);
            let mover = if mover.starts_with(|c: char| c.is_ascii_uppercase()) { mover } else { "P" };
            return self.syntax(start, format!("`{word}` is not CQL; a capture is written `{mover}[x]{square}`"));
        }
        let candidates = self.variables.iter().map(|variable| variable.name).chain(words::known());
        let near = words::nearest(word, candidates).map(str::to_owned);
        self.problem(start, CqlProblem::UnknownWord { word: word.to_owned(), near })
    }

    fn assign(&mut self, name: &'a str, how: Assignment, value: Filter, start: usize) -> Parsed {
        if value.kind == Kind::Truth {
            return Err(self.syntax(start, "a variable cannot hold true or false"));
        }
        let index = self.look_up(name).unwrap_or_else(|| self.declare(name, value.kind));
        let held = self.variables[index].kind;
        if held != value.kind {
            return Err(self.syntax(start, format!("`{name}` holds {}, not {}", held.name(), value.kind.name())));
        }
        Ok(Filter::truth(Op::Assign(index, how), [value]))
    }

    /// What follows `square`, `piece` or `∀`.
    pub(super) fn iteration(&mut self, word: &str) -> Parsed {
        let start = self.next;
        let follows_piece = word == "piece" || word == "[forall]" && self.eat("piece");
        let all = word == "[forall]" || self.eat("all");
        let name = match self.peek() {
            Token::Word(name) if name.starts_with(lexer::is_word_char) && !words::is_reserved(name) => name,
            Token::Designator(_) => return Err(self.syntax(start, "a piece or a square cannot name a variable")),
            _ => return Err(self.expected("a variable's name")),
        };
        self.advance();
        if word == "piece" && !all && self.eat("=") {
            let square = self.typed(Kind::Set, Level::Union)?;
            return self.assign(name, Assignment::Piece, square, start);
        }
        if !self.eat("[element]") {
            self.expect("in")?;
        }
        self.each(name, follows_piece, all)
    }

    fn each(&mut self, name: &'a str, follows_piece: bool, all: bool) -> Parsed {
        let squares = self.typed(Kind::Set, Level::Union)?;
        let variable = self.declare(name, Kind::Set);
        let body = self.condition()?;
        self.variables[variable].name = "";
        let kind = if all { Kind::Truth } else { Kind::Set };
        Ok(Filter::new(Op::Each { variable, follows_piece, all }, kind, [squares, body]))
    }
}
