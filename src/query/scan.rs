//! The tests that take a game's row, each of which decodes no more of it than it needs.

use crate::Result;
use crate::condition::cql::Cql;
use crate::condition::{Origin, Strictness, Test};
use crate::game::Tags;
use crate::rules::Position;
use crate::store::{Database, Id, Row};

/// The size of the rows that a worker holds at a time, unless one is larger.
const ROWS_BYTES: usize = 256 << 10;

/// What a test needs of a row, from the cheapest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    Tags,
    Mainline,
    Game,
}

fn need(test: &Test) -> Need {
    match test {
        _ if test.is_about_tags() => Need::Tags,
        Test::Board(board) if !board.in_variations => Need::Mainline,
        Test::Cql(query) if !query.reads_tags() => Need::Mainline,
        _ => Need::Game,
    }
}

/// None of these is about names, dates or sources, which the columns answer.
pub(super) struct RowTests(Vec<Test>);

impl RowTests {
    pub(super) fn new(mut tests: Vec<Test>) -> RowTests {
        tests.sort_by_key(need);
        RowTests(tests)
    }

    /// Those of some games that pass.
    pub(super) fn passing(&self, database: &Database, ids: &[Id]) -> Result<Vec<Id>> {
        let mut passing = Vec::new();
        let mut judge = |row: Row| self.passes(row).map(|passes| passing.extend(passes.then(|| row.id())));
        if self.0.iter().all(|test| need(test) == Need::Mainline) {
            database.mainlines(ids)?.iter().try_for_each(judge)?;
        } else {
            database.each_row(ids, &mut judge)?;
        }
        Ok(passing)
    }

    fn passes(&self, row: Row) -> Result<bool> {
        let (origin, mut game) = (Origin { source: "", number: row.id() }, None);
        for test in &self.0 {
            let holds = match (need(test), test) {
                (Need::Tags, _) => test.on_tags(&row.tags()?, &|_| true, origin, Strictness::Likely) == Some(true),
                (Need::Mainline, Test::Board(board)) => {
                    row.mainline()?.replay(|ply, position, _| board.step(ply, position))?.flatten().is_some()
                }
                (_, Test::Cql(query)) => matches(query, row)?,
                _ => {
                    let decoded = game.take().map_or_else(|| row.game(), Ok)?;
                    test.holds(game.insert(decoded), origin, Strictness::Likely)?
                }
            };
            if !holds {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Decodes the moves only as far as the query looks.
fn matches(query: &Cql, row: Row) -> Result<bool> {
    let tags = if query.reads_tags() { row.tags()? } else { Tags::default() };
    let (mut mainline, mut damage) = (row.mainline()?, None);
    let start = *mainline.start();
    let mut next_move =
        |position: &Position| mainline.take_move(position).map_err(|error| damage = Some(error)).ok()?;
    let found = query.search(&tags, &start, &mut next_move, false)?;
    damage.map_or(Ok(found.is_some()), Err)
}

impl Database {
    /// Shows `visit` the whole rows of some games in the order given, in bounded memory however large they are.
    pub(crate) fn each_row(&self, mut ids: &[Id], mut visit: impl FnMut(Row) -> Result<()>) -> Result<()> {
        while !ids.is_empty() {
            let rows = self.rows_up_to(ids, ROWS_BYTES)?;
            rows.iter().try_for_each(&mut visit)?;
            ids = &ids[rows.iter().len()..];
        }
        Ok(())
    }
}
