//! Games that wait on disk, to be read back in another order.

use std::ops::RangeInclusive;
use std::sync::Arc;

use rusqlite::Connection;

use super::codec::game;
use crate::game::{Game, GameId};
use crate::{Error, Result};

/// A run has at most this many games, and stops after the game that passes this many bytes.
const RUN_GAMES: usize = 256;
const RUN_BYTES: usize = 64 << 10;

/// A game in its packed form, with where it is from.
pub(crate) struct PackedGame {
    pub id: Option<GameId>,
    pub number: u64,
    pub source: Arc<str>,
    blob: Vec<u8>,
}

impl PackedGame {
    pub(crate) fn new(game: &Game, id: Option<GameId>, number: u64, source: Arc<str>) -> PackedGame {
        PackedGame { id, number, source, blob: game::encode(game) }
    }

    pub(crate) fn game(&self) -> Result<Game> {
        game::decode(&self.blob).ok_or_else(|| failure("one came back damaged"))
    }
}

/// A private database in the system's temporary folder, which SQLite deletes even if the program is killed.
pub(crate) struct Spool(Connection);

fn failure(cause: impl std::fmt::Display) -> Error {
    Error::Storage(format!("cannot keep the games in a temporary file: {cause}").into())
}

/// SQLite's integers are signed. This keeps their order.
fn signed(key: u64) -> i64 {
    (key ^ 1 << 63) as i64
}

impl Spool {
    pub(crate) fn new() -> Result<Spool> {
        let connection = Connection::open("").map_err(failure)?;
        let schema = "PRAGMA journal_mode = OFF; PRAGMA cache_size = -16384; BEGIN;
            CREATE TABLE games (key INTEGER, subkey BLOB, id INTEGER, number INTEGER, source TEXT, game BLOB)";
        connection.execute_batch(schema).map_err(failure)?;
        Ok(Spool(connection))
    }

    pub(crate) fn push(&mut self, key: u64, subkey: &[u8], game: &PackedGame) -> Result<()> {
        let row = (signed(key), subkey, game.id.map(|id| id.0 as i64), game.number as i64, &*game.source, &game.blob);
        let insert = self.0.prepare_cached("INSERT INTO games VALUES (?, ?, ?, ?, ?, ?)");
        insert.and_then(|mut insert| insert.execute(row)).map(drop).map_err(failure)
    }

    /// Hands over in runs the games with some keys: by key, by subkey, and then in the order in which they came.
    /// The first `offset` are skipped.
    pub(crate) fn read(
        &mut self,
        keys: RangeInclusive<u64>,
        offset: usize,
        limit: usize,
        send: &mut dyn FnMut(Vec<PackedGame>) -> Result<()>,
    ) -> Result<()> {
        self.0.execute_batch("CREATE INDEX IF NOT EXISTS by_key ON games (key, subkey)").map_err(failure)?;
        let sql = "SELECT id, number, source, game FROM games WHERE key BETWEEN ? AND ? ORDER BY key, subkey, rowid
            LIMIT ? OFFSET ?";
        let [limit, offset] = [limit, offset].map(|count| i64::try_from(count).unwrap_or(i64::MAX));
        let mut select = self.0.prepare_cached(sql).map_err(failure)?;
        let games = select.query_map([signed(*keys.start()), signed(*keys.end()), limit, offset], |row| {
            let (id, number) = (row.get::<_, Option<i64>>(0)?, row.get::<_, i64>(1)? as u64);
            Ok(PackedGame { id: id.map(|id| GameId(id as u64)), number, source: row.get(2)?, blob: row.get(3)? })
        });
        let (mut run, mut bytes) = (Vec::new(), 0);
        for game in games.map_err(failure)? {
            let game = game.map_err(failure)?;
            bytes += game.blob.len();
            run.push(game);
            if run.len() == RUN_GAMES || bytes > RUN_BYTES {
                send(std::mem::take(&mut run))?;
                bytes = 0;
            }
        }
        if run.is_empty() { Ok(()) } else { send(run) }
    }
}
