//! The `cql(…)` that a query may start with.

use std::ops::RangeInclusive;

use nom::Parser as _;
use nom::branch::alt;
use nom::bytes::complete::{is_not, tag};
use nom::character::complete::{char, i64};
use nom::combinator::opt;
use nom::sequence::preceded;

use super::lexer::{blanks, outcome, text, word};
use super::words;
use crate::condition::cql::{CqlError, CqlProblem};
use crate::game::Outcome;

const PARAMETERS: [&str; 8] = ["input", "output", "result", "matchcount", "sort", "quiet", "silent", "matchstring"];

#[derive(Debug, Default)]
pub(in crate::condition::cql) struct Header {
    pub result: Option<Outcome>,
    /// How many positions of a game must match.
    pub match_count: Option<RangeInclusive<i64>>,
    pub sorts_by_count: bool,
    /// The comment for a matching position, in place of the usual one.
    pub match_string: Option<String>,
    /// Only the query's own comments are written.
    pub quiet: bool,
    /// No comments are written.
    pub silent: bool,
}

/// The header, and the byte at which the filters start.
pub(super) fn header(query: &str, warnings: &mut Vec<CqlError>) -> Result<(Header, usize), CqlError> {
    let mut header = Header::default();
    let Ok((mut rest, _)) = (blanks, tag("cql"), blanks, char('(')).parse(query) else {
        return Ok((header, 0));
    };
    loop {
        rest = blanks(rest).map_or(rest, |(rest, _)| rest);
        let at = query.len() - rest.len();
        if rest.starts_with(')') {
            return Ok((header, at + 1));
        }
        let (after, name) = word(rest).unwrap_or((rest, ""));
        let problem = |problem| CqlError::new(query, at..at + name.len(), problem);
        let needs = |what: &str| problem(CqlProblem::Syntax(format!("expected {what}")));
        rest = after;
        match name {
            "input" | "output" => {
                let mut file = preceded(blanks, alt((text, is_not(" \t\r\n)"))));
                (rest, _) = file.parse(rest).map_err(|_| needs("a file's name"))?;
                let doubt = "this file is not used: a query cannot choose what is read or written";
                if warnings.is_empty() {
                    warnings.push(problem(CqlProblem::Doubtful(doubt)));
                }
            }
            "result" => {
                let read = preceded(blanks, outcome).map(Some).parse(rest);
                (rest, header.result) = read.map_err(|_| needs("1-0, 0-1 or 1/2-1/2"))?;
            }
            "matchcount" => {
                let range = (preceded(blanks, i64), opt(preceded(blanks, i64)));
                let read = range.map(|(least, most)| Some(least..=most.unwrap_or(least))).parse(rest);
                (rest, header.match_count) = read.map_err(|_| needs("one or two numbers"))?;
                if header.match_count.as_ref().is_some_and(RangeInclusive::is_empty) {
                    return Err(needs("the smaller number first"));
                }
            }
            "matchstring" => {
                let read = preceded(blanks, text).map(|text| Some(text.to_owned())).parse(rest);
                (rest, header.match_string) = read.map_err(|_| needs("a text in quotation marks"))?;
            }
            "sort" if (blanks, tag("matchcount")).parse(rest).is_ok() => header.sorts_by_count = true,
            "sort" => return Err(needs("`matchcount` after `sort`")),
            "quiet" => header.quiet = true,
            "silent" => header.silent = true,
            "variations" | "gamenumber" => return Err(problem(CqlProblem::Unsupported(name.to_owned()))),
            "" => return Err(needs("`)` to close `cql(`")),
            _ => {
                let error = problem(CqlProblem::Syntax(format!("`{name}` is no parameter of `cql(…)`")));
                return Err(match words::nearest(name, PARAMETERS) {
                    Some(near) => error.advise(format!("did you mean `{near}`?")),
                    None => error.advise("filters come after the `)`"),
                });
            }
        }
    }
}
