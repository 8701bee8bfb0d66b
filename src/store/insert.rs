//! Writing games' rows.

use std::sync::LazyLock;

use rusqlite::Statement;

use super::Database;
use super::rows::{DATE, ROUND, Row, Rows, SITE};
use crate::{Error, Result};

const COLUMNS: usize = 19;
/// The rows of one statement, which finds the end of the table once for them all.
const GROUP: usize = 16;

/// `OR FAIL` spares a journal for the statement: a failure ends the whole transaction anyway.
fn sql(rows: usize) -> String {
    let row = format!("({})", ["?"; COLUMNS].join(","));
    format!("INSERT OR FAIL INTO game_rows VALUES {}", vec![row; rows].join(","))
}

fn bind(insert: &mut Statement, place: usize, row: Row) -> rusqlite::Result<()> {
    let head = row.head;
    let [white, black, event] = head.names;
    let mut column = 1 + place * COLUMNS..;
    macro_rules! bind {
        ($($value:expr),*) => { $(insert.raw_bind_parameter(column.next().unwrap_or_default(), $value)?;)* };
    }
    // SQLite appends a row with no id, where it would search for the place of one that has.
    bind!(
        (place == 0).then_some(head.id as i64),
        head.checksum as i64,
        head.variant,
        row.bytes(&head.moves),
        head.source
    );
    bind!(white, black, event, Some(head.opening).filter(|&opening| opening > 0));
    bind!(head.result, head.ratings[0], head.ratings[1], head.plies);
    bind!(head.date.bits(), Some(row.text(DATE)).filter(|tag| tag.as_bytes() != head.date.to_pgn()));
    bind!(head.has_own_site.then(|| row.text(SITE)), row.text(ROUND), row.bytes(&head.tags), row.bytes(&head.notes));
    Ok(())
}

impl Database {
    /// Inserts one row anywhere, or several with the next ids.
    pub(super) fn insert_rows(&self, rows: &Rows) -> Result<()> {
        static SQL: LazyLock<[String; 2]> = LazyLock::new(|| [sql(GROUP), sql(1)]);
        let (link, mut rest) = (self.link(), rows.iter());
        for (sql, size) in SQL.iter().zip([GROUP, 1]) {
            if rest.len() >= size {
                let mut insert = link.prepare_cached(sql)?;
                while rest.len() >= size {
                    let mut last = 0;
                    for (place, row) in rest.by_ref().take(size).enumerate() {
                        bind(&mut insert, place, row)?;
                        last = row.id();
                    }
                    insert.raw_execute()?;
                    if link.last_insert_rowid() != last as i64 {
                        return Err(Error::Damaged("the count of ids is behind the games".to_owned()));
                    }
                }
            }
        }
        Ok(())
    }
}
