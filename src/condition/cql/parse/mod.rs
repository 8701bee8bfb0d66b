//! Reads a query. The header and the tokens are nom parsers, and filters are built from the tokens by precedence.

mod header;
mod keywords;
mod lexer;
mod moves;
mod operators;
mod sequence;
mod variables;
mod words;

use std::ops::{Range, RangeInclusive};

pub(super) use header::Header;
use lexer::{Spanned, Token};
pub(super) use moves::last_move_was;
use operators::Level;

use super::filter::{Filter, Kind, Op};
use super::{CqlError, CqlProblem, SortOrder, limits};

type Parsed<T = Filter> = Result<T, CqlError>;

/// A query as it was written, with its transforms expanded.
pub(super) struct Syntax {
    pub header: Header,
    pub body: Filter,
    pub variables: usize,
    pub sorts: Vec<SortOrder>,
    pub warnings: Vec<CqlError>,
}

/// What a filter is directly inside, which decides whether `*` and `+` are repeats, and whether a text
/// after `player` is searched for or printed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Context {
    Plain,
    Comment,
    Line,
    Path,
}

struct Parser<'a> {
    query: &'a str,
    tokens: Vec<Spanned<'a>>,
    /// The index of the next token.
    next: usize,
    context: Context,
    depth: usize,
    /// The filters and instructions that transforms and repeats have made.
    expanded: usize,
    variables: Vec<variables::Variable<'a>>,
    sorts: Vec<SortOrder>,
    warnings: Vec<CqlError>,
}

pub(super) fn parse(query: &str) -> Parsed<Syntax> {
    if query.len() > limits::QUERY_BYTES {
        return Err(CqlError::new("", 0..0, CqlProblem::TooLarge { what: "bytes", limit: limits::QUERY_BYTES }));
    }
    let mut warnings = Vec::new();
    let (header, start) = header::header(query, &mut warnings)?;
    let mut parser = Parser {
        query,
        tokens: lexer::tokens(query, start)?,
        next: 0,
        context: Context::Plain,
        depth: 0,
        expanded: 0,
        variables: Vec::new(),
        sorts: Vec::new(),
        warnings,
    };
    let mut filters = Vec::new();
    while parser.peek() != Token::End || start == 0 && filters.is_empty() {
        filters.push(parser.condition()?);
    }
    let Parser { variables, sorts, warnings, .. } = parser;
    Ok(Syntax { header, body: Filter::truth(Op::All, filters), variables: variables.len(), sorts, warnings })
}

impl<'a> Parser<'a> {
    fn ahead(&self, distance: usize) -> &Spanned<'a> {
        &self.tokens[(self.next + distance).min(self.tokens.len() - 1)]
    }

    fn peek(&self) -> Token<'a> {
        self.ahead(0).token
    }

    /// The next token if it is a word or a sign, and else the empty text.
    fn word(&self) -> &'a str {
        if let Token::Word(word) = self.peek() { word } else { "" }
    }

    fn advance(&mut self) {
        self.next = (self.next + 1).min(self.tokens.len() - 1);
    }

    fn eat(&mut self, word: &str) -> bool {
        let found = self.peek() == Token::Word(word);
        self.next += usize::from(found);
        found
    }

    fn eat_text(&mut self) -> Option<&'a str> {
        let Token::Text(text) = self.peek() else { return None };
        self.advance();
        Some(text)
    }

    fn eat_integer(&mut self) -> Option<i64> {
        let (length, number) = match (self.peek(), self.ahead(1).token) {
            (Token::Number(number), _) => (1, number),
            (Token::Word("-"), Token::Number(number)) => (2, -number),
            _ => return None,
        };
        self.next += length;
        Some(number)
    }

    /// One number, or the least and the most. A number that an operator follows belongs to a filter.
    fn eat_range(&mut self) -> Parsed<Option<RangeInclusive<i64>>> {
        let start = self.next;
        let mut bound = || match (self.peek(), self.ahead(1).token) {
            (_, Token::Word(word)) if Level::of_operator(word).is_some() => None,
            (Token::Number(_), _) => self.eat_integer(),
            _ => None,
        };
        let range = bound().map(|least| least..=bound().unwrap_or(least));
        if range.as_ref().is_some_and(RangeInclusive::is_empty) {
            return Err(self.syntax(start, "the smaller number comes first"));
        }
        Ok(range)
    }

    /// The bytes from token `start` to the last one read.
    fn span(&self, start: usize) -> Range<usize> {
        self.tokens[start].span.start..self.tokens[self.next.saturating_sub(1).max(start)].span.end
    }

    fn problem(&self, start: usize, problem: CqlProblem) -> CqlError {
        CqlError::new(self.query, self.span(start), problem)
    }

    fn syntax(&self, start: usize, message: impl Into<String>) -> CqlError {
        self.problem(start, CqlProblem::Syntax(message.into()))
    }

    /// The next token is not `wanted`.
    fn expected(&self, wanted: &str) -> CqlError {
        match self.peek() {
            Token::Word(word) if words::is_unsupported(word) => self.unsupported(self.next, word),
            Token::End => self.syntax(self.next, format!("expected {wanted}, but the query ends")),
            _ => self.syntax(self.next, format!("expected {wanted}")),
        }
    }

    fn unsupported(&self, start: usize, part: &str) -> CqlError {
        self.problem(start, CqlProblem::Unsupported(part.to_owned()))
    }

    fn expect(&mut self, word: &str) -> Parsed<()> {
        if self.eat(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    /// Checks the type of a filter that started at token `start`.
    fn require(&self, filter: &Filter, kind: Kind, start: usize) -> Parsed<()> {
        if filter.kind == kind {
            return Ok(());
        }
        let error = self.syntax(start, format!("expected {}, but this is {}", kind.name(), filter.kind.name()));
        Err(match (kind, filter.kind, &filter.op) {
            (Kind::Number, Kind::Set, _) => error.advise("`#` counts the squares of a set"),
            (Kind::Set, _, Op::Move(_)) => error.advise("`move` is a set when `from`, `to` or `capture` comes first"),
            _ => error,
        })
    }

    fn typed(&mut self, kind: Kind, level: Level) -> Parsed {
        let start = self.next;
        let filter = self.filter(level)?;
        self.require(&filter, kind, start).map(|()| filter)
    }

    /// A filter that is there to match or fail. A bare number or text would always match, so it is a slip,
    /// as in `year 1990`.
    fn condition(&mut self) -> Parsed {
        let start = self.next;
        let filter = self.filter(Level::Or)?;
        self.refuse_constant(&filter, start).map(|()| filter)
    }

    fn refuse_constant(&self, filter: &Filter, start: usize) -> Parsed<()> {
        match (&filter.op, filter.kind) {
            (Op::Number(_) | Op::Text(_) | Op::Side(_), _) | (Op::Variable(_), Kind::Number) => Err(self
                .syntax(start, format!("{} by itself always matches", filter.kind.name()))
                .advise("compare it with something, as in `year >= 1990`")),
            _ => Ok(()),
        }
    }

    /// Reads one level deeper, so that no query can exhaust the stack.
    fn nested<T>(&mut self, context: Context, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.check_depth(self.depth + 1, self.next)?;
        let outer = std::mem::replace(&mut self.context, context);
        self.depth += 1;
        let read = read(self);
        self.depth -= 1;
        self.context = outer;
        read
    }

    fn check_depth(&self, depth: usize, start: usize) -> Parsed<()> {
        let too_deep = CqlProblem::TooLarge { what: "levels of nesting", limit: limits::NESTING };
        if depth > limits::NESTING { Err(self.problem(start, too_deep)) } else { Ok(()) }
    }

    /// Counts what a transform or a repeat is about to make.
    fn expand_by(&mut self, size: usize, start: usize) -> Parsed<()> {
        self.expanded = self.expanded.saturating_add(size);
        let what = "filters once transforms and repeats are written out";
        let too_large = CqlProblem::TooLarge { what, limit: limits::EXPANDED };
        if self.expanded > limits::EXPANDED { Err(self.problem(start, too_large)) } else { Ok(()) }
    }

    /// What `item` reads, again and again, between two brackets.
    fn list(&mut self, [open, close]: [&str; 2], item: impl Fn(&mut Self) -> Parsed) -> Parsed<Vec<Filter>> {
        let start = self.next;
        self.expect(open)?;
        let (outer, mut items) = (std::mem::replace(&mut self.context, Context::Plain), Vec::new());
        while !self.eat(close) {
            if matches!(self.peek(), Token::End | Token::Word(")" | "}")) {
                self.next = start;
                return Err(self.syntax(start, format!("this `{open}` has no closing `{close}`")));
            }
            items.push(item(self)?);
        }
        self.context = outer;
        Ok(items)
    }

    /// Whether a filter can start at the token that is `distance` ahead.
    fn starts_filter(&self, distance: usize) -> bool {
        match self.ahead(distance).token {
            Token::Word("(" | "{" | "~" | "#" | "-" | "--" | "[x]" | "[forall]") => true,
            Token::Word(word) => word.starts_with(lexer::is_word_char) && !words::is_connective(word),
            Token::End | Token::Repeat(..) => false,
            _ => true,
        }
    }

    /// A filter that no operator has yet been applied to.
    fn operand(&mut self, level: Level) -> Parsed {
        let start = self.next;
        let filter = match self.peek() {
            Token::Designator(designator) => Filter::set(Op::Designator(designator), []),
            Token::Number(number) => Filter::literal(number),
            Token::Text(text) => Filter::new(Op::Text(text.into()), Kind::Text, []),
            Token::Result(result) => Filter::truth(Op::Result(result), []),
            Token::Repeat(number, most) if most == Some(number) => {
                Filter::literal(number.try_into().unwrap_or(i64::MAX))
            }
            Token::Word("{") => return self.block(),
            Token::Word("(") => {
                let only = <[Filter; 1]>::try_from(self.list(["(", ")"], |parser| parser.filter(Level::Or))?);
                let error = |_| self.syntax(start, "`( )` holds one filter").advise("use `{ }` for several");
                return only.map(|[filter]| filter).map_err(error);
            }
            Token::Word("--" | "[x]") => return self.dash(Filter::anywhere()),
            Token::Word(word) if self.starts_filter(0) => {
                self.advance();
                return match self.keyword(word, start)? {
                    Some(filter) => Ok(filter),
                    None => self.variable(word, level, start),
                };
            }
            Token::Word(word) if start > 0 && Level::of_operator(word).is_some_and(|level| level > Level::And) => {
                return Err(self.syntax(start, format!("`{word}` needs a number or a set before it")));
            }
            _ => return Err(self.expected("a filter")),
        };
        self.advance();
        Ok(filter)
    }

    fn block(&mut self) -> Parsed {
        let filters = self.list(["{", "}"], |parser| {
            let start = parser.next;
            let filter = parser.filter(Level::Or)?;
            // The last one is the block's value.
            if parser.word() != "}" {
                parser.refuse_constant(&filter, start)?;
            }
            Ok(filter)
        })?;
        Ok(match filters.last() {
            Some(last) => Filter::new(Op::Block, last.kind, filters),
            None => Filter::always(),
        })
    }
}
