//! Where games came from: the sources, what each has supplied, and what was set aside.

use rusqlite::Connection;
use serde::Serialize;

use super::bytes::{seal, unseal};
use super::{Database, Writer};
use crate::diagnostics::Topic;
use crate::formats::read::Rejected;
use crate::{Error, Result};

/// A row of fingerprints grows to many pages, since it may waste most of one.
const FINGERPRINT_BYTES: usize = 256 << 10;

/// A game that an import set aside.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Reject {
    /// The file, as it was named to the import.
    pub source: String,
    /// The line of the fault.
    pub line: u64,
    /// The line where `text` starts.
    pub first_line: u64,
    /// Words that tell a reader which game it is: its number in the file, and its players.
    pub game: Option<String>,
    /// The kind of fault.
    pub topic: Topic,
    /// The move and the cause.
    pub reason: String,
    /// The game as it was written; only its head, if it was past the size limit.
    pub text: String,
}

/// The contents of a file that was imported whole.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Version {
    pub size: u64,
    pub digest: u64,
    pub games: u64,
}

/// The fingerprints that a source has supplied, each as many times as it did.
pub(crate) enum SeenFingerprints {
    /// Sorted, with whether each has been met again.
    InMemory(Vec<u64>, Vec<bool>),
    /// A temporary database, for a source too large for the memory allowed.
    OnDisk(Connection),
}

impl SeenFingerprints {
    /// Whether a fingerprint is known. Each is used up, so a game that a file holds twice comes in twice.
    pub(crate) fn take(&mut self, fingerprint: u64) -> Result<bool> {
        match self {
            SeenFingerprints::InMemory(prints, met) => {
                let same = prints.partition_point(|&print| print < fingerprint)
                    ..prints.partition_point(|&print| print <= fingerprint);
                let met = &mut met[same];
                Ok(met.get_mut(met.partition_point(|&met| met)).map(|met| *met = true).is_some())
            }
            SeenFingerprints::OnDisk(connection) => {
                let sql = "UPDATE known SET count = count - 1 WHERE print = ? AND count > 0";
                Ok(connection.prepare_cached(sql)?.execute([fingerprint as i64])? > 0)
            }
        }
    }
}

/// A source, the one that it began as a copy of, and so on back.
const OF_SOURCE: &str = "FROM fingerprints WHERE source IN (
    WITH RECURSIVE line (id) AS (
        SELECT id FROM sources WHERE identity = ?1 UNION SELECT copy_of FROM sources JOIN line USING (id)
    ) SELECT id FROM line)";

impl Database {
    /// Each source's id, and its path or name.
    pub(crate) fn sources(&self) -> Result<Vec<(u32, Option<String>)>> {
        self.select("SELECT id, identity FROM sources", [], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    pub(crate) fn versions_of_size(&self, size: u64) -> Result<Vec<Version>> {
        let read = |row: &rusqlite::Row| {
            Ok(Version { size, digest: row.get::<_, i64>(0)? as u64, games: row.get::<_, i64>(1)? as u64 })
        };
        self.select("SELECT digest, games FROM source_versions WHERE size = ?", [size as i64], read)
    }

    /// What a source has supplied so far. One with no `identity` has supplied nothing.
    pub(crate) fn known(&self, identity: Option<&str>, max_bytes: usize) -> Result<SeenFingerprints> {
        let rows = self.select(&format!("SELECT id, length(data) {OF_SOURCE}"), [identity], |row| {
            Ok((row.get(0)?, row.get::<_, i64>(1)?))
        })?;
        let bytes = rows.iter().map(|&(_, length)| length as usize).sum::<usize>();
        let mut blobs = rows.into_iter().map(|(id, _)| self.fingerprints(id));
        if bytes <= max_bytes {
            let mut prints = Vec::with_capacity(bytes / 8);
            blobs.try_for_each(|blob| blob.map(|blob| prints.extend(blob)))?;
            prints.sort_unstable();
            let met = vec![false; prints.len()];
            return Ok(SeenFingerprints::InMemory(prints, met));
        }
        let connection = Connection::open("")?;
        connection.execute_batch(&format!(
            "PRAGMA journal_mode = OFF; PRAGMA cache_size = -{}; BEGIN; CREATE TABLE known (print INTEGER PRIMARY KEY, count)",
            max_bytes / 1024 + 1
        ))?;
        for blob in blobs {
            let mut insert = connection
                .prepare_cached("INSERT INTO known VALUES (?, 1) ON CONFLICT DO UPDATE SET count = count + 1")?;
            blob?.into_iter().try_for_each(|print| insert.execute([print as i64]).map(drop))?;
        }
        Ok(SeenFingerprints::OnDisk(connection))
    }

    /// A row of `fingerprints`: eight bytes each, sealed.
    pub(super) fn fingerprints(&self, id: i64) -> Result<Vec<u64>> {
        let blob: Vec<u8> = self.select_one("SELECT data FROM fingerprints WHERE id = ?", [id])?.unwrap_or_default();
        let body = unseal(&blob, 0)
            .ok_or_else(|| Error::Damaged("the record of what has been imported cannot be read".to_owned()))?;
        Ok(body.as_chunks().0.iter().map(|bytes| u64::from_le_bytes(*bytes)).collect())
    }

    pub(crate) fn count_rejects(&self, sources: &[u32]) -> Result<u64> {
        let sql = "SELECT count(*) FROM rejects WHERE source IN (SELECT value FROM json_each(?))";
        Ok(self.select_one::<i64>(sql, [format!("{sources:?}")])?.unwrap_or(0) as u64)
    }

    /// The games that imports have set aside, in order. They are read one at a time, and an error
    /// is the last item.
    pub fn rejects(&self) -> impl Iterator<Item = Result<Reject>> {
        let mut last = Some(0);
        std::iter::from_fn(move || {
            let found = self.reject_after(last.take()?).transpose()?;
            last = found.as_ref().ok().map(|(id, _)| *id);
            Some(found.map(|(_, reject)| reject))
        })
    }

    fn reject_after(&self, id: i64) -> Result<Option<(i64, Reject)>> {
        let read = |row: &rusqlite::Row| {
            let reject = Reject {
                source: row.get("file")?,
                line: row.get::<_, i64>("line")? as u64,
                first_line: row.get::<_, i64>("first_line")? as u64,
                game: row.get("game")?,
                topic: serde_json::from_value(row.get::<_, String>("topic")?.into()).unwrap_or(Topic::File),
                reason: row.get("reason")?,
                text: row.get("text")?,
            };
            Ok((row.get("id")?, reject))
        };
        Ok(self.select("SELECT * FROM rejects WHERE id > ? ORDER BY id LIMIT 1", [id], read)?.pop())
    }
}

impl Writer<'_> {
    /// The id of a source, which is added if it is new or has no `identity`.
    pub(crate) fn source(&mut self, identity: Option<&str>) -> Result<u32> {
        match self.database().select_one("SELECT id FROM sources WHERE identity = ?", [identity])? {
            Some(id) => Ok(id),
            None => Ok(self.database().execute("INSERT INTO sources (identity) VALUES (?)", [identity])? as u32),
        }
    }

    /// Records that a source has been read to its end.
    pub(crate) fn add_version(&mut self, source: u32, Version { size, digest, games }: Version) -> Result<()> {
        let row = (size as i64, digest as i64, source, games as i64);
        self.database().execute("INSERT OR IGNORE INTO source_versions VALUES (?, ?, ?, ?)", row).map(drop)
    }

    /// Records that a file is a copy of one imported before, so that it may grow from there.
    pub(crate) fn add_copy(&mut self, identity: &str, version: Version) -> Result<()> {
        let sql = "
            INSERT INTO sources (identity, copy_of) SELECT ?, source FROM source_versions WHERE size = ? AND digest = ?
            ON CONFLICT (identity) DO UPDATE SET copy_of = excluded.copy_of WHERE excluded.copy_of <> id";
        self.database().execute(sql, (identity, version.size as i64, version.digest as i64)).map(drop)
    }

    /// Drops every trace of sources that have no games left, so that they can be imported again.
    pub(crate) fn forget_sources(&mut self, sources: &[u32]) -> Result<()> {
        const GONE: &str = "(SELECT value FROM json_each(?1))";
        let statements = [
            // A copy that has grown was imported whole only with the help of its original.
            format!(
                "DELETE FROM source_versions WHERE source IN (SELECT id FROM sources WHERE id IN {GONE} OR copy_of IN {GONE})"
            ),
            format!("DELETE FROM fingerprints WHERE source IN {GONE}"),
            format!("DELETE FROM rejects WHERE source IN {GONE}"),
            format!("UPDATE sources SET copy_of = NULL WHERE copy_of IN {GONE}"),
            format!("DELETE FROM sources WHERE id IN {GONE}"),
        ];
        statements.iter().try_for_each(|sql| self.database().execute(sql, [format!("{sources:?}")]).map(drop))
    }

    pub(crate) fn add_fingerprints(&mut self, source: u32, prints: &[u64]) -> Result<()> {
        if self.fingerprints.0 != source || self.fingerprints.1.len() >= FINGERPRINT_BYTES {
            self.write_fingerprints()?;
        }
        self.fingerprints.0 = source;
        self.fingerprints.1.extend(prints.iter().flat_map(|print| print.to_le_bytes()));
        Ok(())
    }

    pub(super) fn write_fingerprints(&mut self) -> Result<()> {
        let (source, prints) = std::mem::take(&mut self.fingerprints);
        if !prints.is_empty() {
            self.database()
                .execute("INSERT INTO fingerprints (source, data) VALUES (?, ?)", (source, seal(prints, 0)))?;
        }
        Ok(())
    }

    pub(crate) fn add_reject(
        &mut self,
        source: u32,
        Rejected { diagnostic, first_line, text }: &Rejected,
    ) -> Result<()> {
        self.row_bytes += text.len();
        let topic = serde_json::json!(diagnostic.topic);
        let row = (
            source,
            &diagnostic.source,
            diagnostic.line.unwrap_or(0) as i64,
            *first_line as i64,
            &diagnostic.game,
            topic.as_str(),
            &diagnostic.message,
            text,
        );
        self.database().execute("INSERT INTO rejects VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", row).map(drop)
    }
}
