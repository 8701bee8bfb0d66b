//! Writing games' rows.

use std::sync::LazyLock;

use rusqlite::Statement;

use super::Database;
use super::rows::{DATE, ROUND, Row, Rows, SITE};
use crate::{Error, Result};

const COLUMNS: usize = 22;
/// The rows of one statement, which finds the end of the table once for them all.
const GROUP: usize = 16;

/// `OR FAIL` spares a journal for the statement: a failure ends the whole transaction anyway.
fn sql(rows: usize) -> String {
    let row = format!("({})", ["?"; COLUMNS].join(","));
    format!("INSERT OR FAIL INTO game_rows VALUES {}", vec![row; rows].join(","))
}

fn bind(insert: &mut Statement, place: usize, row: Row) -> rusqlite::Result<()> {
    let meta = row.meta;
    // SQL cannot print a decade or a century from its bits.
    let ([white, black, event], is_vague) = (meta.names, meta.date.bits() >> 5 & 15 > 12);
    let mut column = 1 + place * COLUMNS..;
    macro_rules! bind {
        ($($value:expr),*) => { $(insert.raw_bind_parameter(column.next().unwrap_or_default(), $value)?;)* };
    }
    // SQLite appends a row with no id, where it would search for the place of one that has.
    bind!(
        (place == 0).then_some(meta.id as i64),
        meta.checksum as i64,
        meta.variant,
        row.bytes(&meta.moves),
        meta.source
    );
    bind!(white, black, event, Some(meta.opening).filter(|&opening| opening > 0));
    bind!(meta.result, meta.ratings[0], meta.ratings[1], meta.plies);
    bind!(meta.date.bits(), Some(row.text(DATE)).filter(|tag| tag.as_bytes() != meta.date.to_pgn() || is_vague));
    bind!(meta.has_own_site.then(|| row.text(SITE)), row.text(ROUND), row.bytes(&meta.tags), row.bytes(&meta.notes));
    let [time_control, termination] = row.view_places();
    bind!(meta.speed.map(|speed| speed as u8), time_control, termination);
    Ok(())
}

impl Database {
    /// Inserts one row anywhere, or several with the next ids.
    pub(super) fn insert_rows(&self, rows: &Rows) -> Result<()> {
        static SQL: LazyLock<[String; 2]> = LazyLock::new(|| [sql(GROUP), sql(1)]);
        let (connection, mut rest) = (self.connection(), rows.iter());
        for (sql, size) in SQL.iter().zip([GROUP, 1]) {
            if rest.len() >= size {
                let mut insert = connection.prepare_cached(sql)?;
                while rest.len() >= size {
                    let mut last = 0;
                    for (place, row) in rest.by_ref().take(size).enumerate() {
                        bind(&mut insert, place, row)?;
                        last = row.id();
                    }
                    insert.raw_execute()?;
                    if connection.last_insert_rowid() != last as i64 {
                        return Err(Error::Damaged("the count of ids is behind the games".to_owned()));
                    }
                }
            }
        }
        Ok(())
    }
}
