//! The `evaluations` table: what engines have said.
//!
//! A blob holds one line after another, the best first: the score in four bytes, the depth, the
//! number of moves, and two bytes for each. Its checksum is seeded with both columns of the key.

use std::time::Duration;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::bytes::{Cursor, put_varint, seal, unseal};
use super::{Database, Id, PATIENCE};
use crate::rules::{Key, Move, Position};
use crate::{Error, Result};

/// A packed score, the depth, and the moves.
type StoredLine = (i32, u32, Vec<Move>);

fn seed(key: Key, search: &str) -> u64 {
    xxh3_64_with_seed(search.as_bytes(), key.0)
}

fn encode(lines: &[StoredLine]) -> Vec<u8> {
    let mut blob = Vec::new();
    for (score, depth, moves) in lines {
        blob.extend(score.to_le_bytes());
        put_varint(&mut blob, u64::from(*depth));
        put_varint(&mut blob, moves.len() as u64);
        blob.extend(moves.iter().flat_map(|m| m.bits().to_le_bytes()));
    }
    blob
}

fn decode(mut blob: Cursor, start: &Position) -> Option<Vec<StoredLine>> {
    let mut lines = Vec::new();
    while lines.is_empty() || !blob.0.is_empty() {
        let (score, depth, mut position) = (i32::from_le_bytes(blob.array()?), blob.varint()?, *start);
        let moves = (0..blob.varint::<usize>().filter(|&count| count > 0)?).map(|_| {
            let m = Move::from_bits(u16::from_le_bytes(blob.array()?));
            position = position.try_play(m)?;
            Some(m)
        });
        lines.push((score, depth, moves.collect::<Option<_>>()?));
    }
    Some(lines)
}

impl Database {
    /// The lines that a search found: at least one, and all legal. A damaged entry counts as none.
    pub(crate) fn evaluation(&self, position: &Position, search: &str) -> Result<Option<Vec<StoredLine>>> {
        let sql = "SELECT data FROM evaluations WHERE position = ? AND search = ?";
        let key = position.key();
        match self.select_one::<Vec<u8>>(sql, (key.0 as i64, search)) {
            Err(Error::Damaged(_)) => Ok(None),
            found => Ok(found?.and_then(|blob| decode(Cursor(unseal(&blob, seed(key, search))?), position))),
        }
    }

    /// Deletes what is known of a game's positions, from which the game could be pieced together.
    pub(super) fn forget_evaluations(&self, game: Id) -> Result<()> {
        if self.number("SELECT 1 FROM evaluations LIMIT 1", [])? == 1 {
            for position in self.game_at(game)?.positions() {
                self.execute("DELETE FROM evaluations WHERE position = ?", [position.key().0 as i64])?;
            }
        }
        Ok(())
    }

    /// Stores the lines of some searches in one transaction. No snapshot may be open.
    ///
    /// This touches no game, so it needs no [`Writer`](super::Writer). It is [`Error::Busy`] once
    /// another program has held it up for longer than `patience`.
    pub(crate) fn put_evaluations(&self, entries: &[(Key, String, Vec<StoredLine>)], patience: Duration) -> Result<()> {
        let mut connection = self.connection();
        connection.busy_timeout(patience)?;
        connection.execute_batch("PRAGMA secure_delete = ON")?;
        let outcome = connection.connection.transaction().and_then(|transaction| {
            for (key, search, lines) in entries {
                let blob = seal(encode(lines), seed(*key, search));
                let sql = "INSERT OR REPLACE INTO evaluations VALUES (?, ?, ?)";
                transaction.prepare_cached(sql)?.execute((key.0 as i64, search, blob))?;
            }
            transaction.commit()
        });
        connection.busy_timeout(PATIENCE)?;
        Ok(outcome?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::Variant;
    use crate::testing::Scratch;

    #[test]
    fn lines_come_back_unless_damaged() {
        let database = Scratch::new();
        let start = Position::start(Variant::Chess);
        let [e4, d4] = ["e4", "d4"].map(|text| start.parse_move(text).unwrap());
        let lines = vec![(-61, 20, vec![e4, start.after(e4).parse_move("c5").unwrap()]), (7, 300, vec![d4])];
        for damage in
            ["data = substr(data, 2)", "data = 'text'", "data = (SELECT data FROM evaluations WHERE search = 'b')"]
        {
            let entries = ["a", "b"].map(|search| (start.key(), search.to_owned(), lines.clone()));
            database.put_evaluations(&entries, PATIENCE).unwrap();
            assert_eq!(database.evaluation(&start, "a").unwrap().as_ref(), Some(&lines));
            database.execute(&format!("UPDATE evaluations SET {damage} WHERE search = 'a'"), []).unwrap();
            assert_eq!(database.evaluation(&start, "a").unwrap(), None, "{damage}");
        }
        assert_eq!(database.evaluation(&start.after(e4), "b").unwrap(), None);
    }
}
