//! The Chess Query Language (CQL) of Gady Costeff and Lewis Stiller, in the spellings of versions 6.1 and 6.2.
//!
//! `docs/cql.md` teaches the language. A query is parsed into a tree of typed filters with its transforms expanded,
//! simplified, and then run on each position of a mainline until it matches or no longer can.

mod balances;
mod filter;
mod geometry;
mod matches;
mod motifs;
mod optimize;
mod parse;
mod prerequisite;
mod run;
#[cfg(test)]
mod tests;
mod transform;

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use filter::{Filter, Op};
pub use matches::{Matches, SortKey};
use matches::{SortOrder, SortValue};
pub use motifs::Motif;
use parse::Header;
pub(crate) use prerequisite::Prerequisite;
use run::{NextMove, Run};

use super::MatchPlace;
pub use crate::error::{CqlError, CqlProblem};
use crate::game::{Game, NodePath, Tags};
use crate::rules::Position;
use crate::{Error, Result};

/// Past these a query is refused, so that none can exhaust time, memory or the stack.
pub(crate) mod limits {
    pub(crate) const QUERY_BYTES: usize = 64 << 10;
    pub(crate) const NESTING: usize = 64;
    /// Of transforms in a row. `flipcolor flip shift` makes at most 3,600.
    pub(crate) const COPIES: usize = 4_096;
    /// The filters that all transforms and repeats make together.
    pub(crate) const EXPANDED: usize = 500_000;
    /// The filters that loops and backtracking may run in one game.
    pub(crate) const STEPS: usize = 100_000_000;
}

/// A compiled query. Cloning it is cheap.
///
/// ```
/// use tabiya::cql::Cql;
///
/// let smothered_mate: Cql = "flipcolor {btm mate N attacks k not [_A] attackedby k}".parse()?;
/// let pgn = "1. e4 c6 2. d4 d5 3. Nc3 dxe4 4. Nxe4 Nd7 5. Qe2 Ngf6 6. Nd6# 1-0";
/// let game = tabiya::Game::from_pgn(pgn, &())?;
/// assert_eq!(smothered_mate.matches(&game)?.unwrap().plies, [11]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Cql(Arc<Compiled>);

struct Compiled {
    text: String,
    header: Header,
    body: Filter,
    /// Fails once no later position can match.
    can_still_match: Filter,
    prerequisite: Prerequisite,
    reads_tags: bool,
    variables: usize,
    memos: usize,
    sorts: Vec<SortOrder>,
    warnings: Vec<CqlError>,
}

/// `can_still_match` is tested once in this many plies.
const STOP_TEST_INTERVAL: usize = 8;

impl Cql {
    /// Compiles a query. The `cql(…)` at its start may be left out.
    ///
    /// # Errors
    /// If it cannot be read, uses a part of CQL that is not supported, or is too large.
    pub fn parse(text: &str) -> Result<Cql, CqlError> {
        Cql::compile(text, true)
    }

    /// Compiles the query in a file of UTF-8, UTF-16 or Windows-1252.
    ///
    /// # Errors
    /// [`Error::Input`] if the file cannot be read, and [`Error::Cql`] as for [`Cql::parse`].
    pub fn from_file(path: &Path) -> Result<Cql> {
        let (name, mut bytes) = (path.display().to_string(), Vec::new());
        // Enough to be past the limit in any encoding.
        let read = File::open(path).and_then(|file| file.take(4 * limits::QUERY_BYTES as u64).read_to_end(&mut bytes));
        read.map_err(|cause| Error::input(&name, cause))?;
        let text = match encoding_rs::UTF_8.decode(&bytes) {
            (text, _, false) => text,
            _ => encoding_rs::WINDOWS_1252.decode(&bytes).0,
        };
        Ok(Cql::parse(&text).map_err(|error| error.in_file(name))?)
    }

    /// Unless `optimized`, the query runs as written on every position of every game. Tests compare the two.
    pub(crate) fn compile(text: &str, optimized: bool) -> Result<Cql, CqlError> {
        let parse::Syntax { header, mut body, variables, sorts, warnings } = parse::parse(text)?;
        let (mut can_still_match, mut prerequisite, mut memos) = (Filter::always(), Prerequisite::NONE, 0);
        if optimized {
            body = optimize::simplify(body, true);
            can_still_match = optimize::simplify(optimize::can_still_match(&body), true);
            let needs_match = header.match_count.as_ref().is_none_or(|count| *count.start() > 0);
            let parts = [header.result.map(Prerequisite::Result), needs_match.then(|| Prerequisite::of(&body))];
            prerequisite = Prerequisite::all(parts.into_iter().flatten());
        }
        Ok(Cql(Arc::new(Compiled {
            text: text.to_owned(),
            reads_tags: header.result.is_some() || body.contains(&optimize::reads_tags),
            header,
            body: optimize::prepare(body, &mut memos),
            can_still_match,
            prerequisite,
            variables,
            memos,
            sorts,
            warnings,
        })))
    }

    /// The query as it was written.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// The parts of the query that are unlikely to do what was meant.
    pub fn warnings(&self) -> &[CqlError] {
        &self.0.warnings
    }

    /// Whether the query puts games in an order, which [`Matches::sort_key`] gives.
    pub fn sorts(&self) -> bool {
        self.0.header.sorts_by_count || !self.0.sorts.is_empty()
    }

    /// Whether the query has a `comment`, which [`Matches::mark`] writes.
    pub fn has_comments(&self) -> bool {
        !self.0.header.silent && self.0.body.contains(&|op| *op == Op::Comment)
    }

    /// Whether the query looks at any tag.
    pub(crate) fn reads_tags(&self) -> bool {
        self.0.reads_tags
    }

    pub(crate) fn prerequisite(&self) -> &Prerequisite {
        &self.0.prerequisite
    }

    /// Every position of a game's mainline that matches, or `None` if the game does not.
    ///
    /// # Errors
    /// [`Error::Cql`] if the query's loops and repeats take too many steps in this game.
    pub fn matches(&self, game: &Game) -> Result<Option<Matches>> {
        self.search_game(game, true)
    }

    pub(super) fn first_place(&self, game: &Game) -> Result<Option<MatchPlace>> {
        let first = self.search_game(game, false)?.and_then(|found| found.plies.first().copied());
        Ok(first.map(|ply| MatchPlace::new("cql", NodePath::mainline(ply))))
    }

    /// Unless `complete`, it stops once the answer is known, so only the first of the plies is sure to be there.
    pub(crate) fn search_game(&self, game: &Game, complete: bool) -> Result<Option<Matches>> {
        let mut moves = game.mainline().moves().iter().copied();
        self.search(game.tags(), game.start(), &mut |_| moves.next(), complete)
    }

    /// As [`Cql::search_game`], for moves that are decoded only as far as they are needed.
    pub(crate) fn search<'a>(
        &self,
        tags: &'a Tags,
        start: &Position,
        next_move: NextMove<'a>,
        complete: bool,
    ) -> Result<Option<Matches>> {
        let query = &*self.0;
        if query.header.result.is_some_and(|result| result != tags.result()) {
            return Ok(None);
        }
        let wanted = query.header.match_count.clone().unwrap_or(1..=i64::MAX);
        let enough = if complete || query.header.match_count.is_some() { wanted.end().saturating_add(1) } else { 1 };
        let (mut run, mut plies, mut ply) = (Run::new(query, tags, start, next_move), Vec::new(), 0);
        while run.reaches(ply) && (ply % STOP_TEST_INTERVAL != 0 || run.holds(&query.can_still_match, ply)) {
            let holds = run.holds(&query.body, ply);
            if run.is_exhausted() {
                return Err(CqlError::new("", 0..0, CqlProblem::TooManySteps(limits::STEPS)).into());
            }
            if holds {
                plies.push(ply);
                if plies.len() as i64 >= enough {
                    break;
                }
            }
            ply += 1;
        }
        Ok(wanted.contains(&(plies.len() as i64)).then(|| Matches::new(query, plies, run.notes)))
    }
}

impl FromStr for Cql {
    type Err = CqlError;

    fn from_str(text: &str) -> Result<Cql, CqlError> {
        Cql::parse(text)
    }
}

/// Queries are equal when their texts are.
impl PartialEq for Cql {
    fn eq(&self, other: &Cql) -> bool {
        self.text() == other.text()
    }
}

impl Eq for Cql {}

impl fmt::Debug for Cql {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Cql").field(&self.text()).finish()
    }
}
