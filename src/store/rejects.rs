//! The `rejects` table: the games that were set aside.

use serde::Serialize;

use super::names::checksum;
use super::undo::Table;
use super::{Database, Id, SourceId, Writer};
use crate::diagnostics::{Diagnostic, Topic};
use crate::game::Game;
use crate::{Error, Result};

/// A game that an import set aside.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Reject {
    /// Its number in the database, which is never used twice.
    pub id: u64,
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

impl Reject {
    /// The text under a `%` line with the place and the cause, ready to be fixed and imported.
    pub fn to_pgn(&self) -> String {
        let cause = format!("{}:{}: {}", self.source, self.line, self.reason.lines().next().unwrap_or_default());
        let cause: String = cause.chars().map(|c| if c.is_control() { ' ' } else { c }).take(400).collect();
        format!("% {cause}\n{}\n\n", self.text)
    }

    pub(super) fn checksum(&self) -> i32 {
        self.checksum_with_topic(serde_json::json!(self.topic).as_str())
    }

    fn checksum_with_topic(&self, topic: Option<&str>) -> i32 {
        let lines = format!("{} {} {}", self.line, self.first_line, topic.unwrap_or_default());
        checksum(&[&self.source, &lines, self.game.as_deref().unwrap_or_default(), &self.reason, &self.text])
    }
}

/// A row, and a checksum that equals [`Reject::checksum`] if the row is sound.
pub(super) fn read_reject(row: &rusqlite::Row) -> rusqlite::Result<(Reject, i32)> {
    let topic: String = row.get("topic")?;
    let reject = Reject {
        id: row.get::<_, i64>("id")? as u64,
        source: row.get("file")?,
        line: row.get::<_, i64>("line")? as u64,
        first_line: row.get::<_, i64>("first_line")? as u64,
        game: row.get("game")?,
        topic: serde_json::from_value(topic.as_str().into()).unwrap_or(Topic::File),
        reason: row.get("reason")?,
        // Damaged text is still worth keeping.
        text: String::from_utf8_lossy(row.get_ref("text")?.as_bytes()?).into_owned(),
    };
    // A later release may have topics that this one does not know.
    let stored = row.get("checksum")?;
    let checksum = if stored == reject.checksum_with_topic(Some(&topic)) { reject.checksum() } else { stored };
    Ok((reject, checksum))
}

impl Database {
    /// The games that imports have set aside, in order. They are read one at a time, and an error
    /// is the last item.
    pub fn rejects(&self) -> impl Iterator<Item = Result<Reject>> {
        let mut last = Some(0);
        std::iter::from_fn(move || {
            let found = self.reject_after(last.take()?).transpose()?;
            last = found.as_ref().ok().map(|reject| reject.id);
            Some(found)
        })
    }

    /// The [ids](Reject::id) of the games set aside, in order.
    ///
    /// # Errors
    /// Only if the database fails.
    pub fn reject_ids(&self) -> Result<Vec<u64>> {
        self.select("SELECT id FROM rejects ORDER BY id", [], |row| Ok(row.get::<_, i64>(0)? as u64))
    }

    /// The game that is set aside under an id, if one is.
    ///
    /// # Errors
    /// [`Error::Damaged`] if it fails its checksum.
    pub fn reject(&self, id: u64) -> Result<Option<Reject>> {
        Ok(self.reject_after(id.saturating_sub(1))?.filter(|reject| reject.id == id))
    }

    /// The first reject with a higher id.
    pub(crate) fn reject_after(&self, id: u64) -> Result<Option<Reject>> {
        match self.select("SELECT * FROM rejects WHERE id > ? ORDER BY id LIMIT 1", [id as i64], read_reject)?.pop() {
            Some((reject, sum)) if sum != reject.checksum() => {
                Err(Error::Damaged(format!("the game set aside as number {} fails its checksum", reject.id)))
            }
            found => Ok(found.map(|(reject, _)| reject)),
        }
    }

    /// The id and the fingerprint of each of a source's rejects.
    pub(crate) fn rejects_of(&self, source: SourceId) -> Result<Vec<(u64, u64)>> {
        let read = |row: &rusqlite::Row| Ok((row.get::<_, i64>(0)? as u64, row.get::<_, i64>(1)? as u64));
        self.select("SELECT id, fingerprint FROM rejects WHERE source = ? ORDER BY id", [source], read)
    }
}

impl Writer<'_> {
    /// Sets a game aside. `first_line` is where its `text` starts.
    pub(crate) fn add_reject(
        &mut self,
        source: SourceId,
        fingerprint: u64,
        diagnostic: &Diagnostic,
        first_line: u64,
        text: String,
    ) -> Result<()> {
        self.row_bytes += text.len();
        let Diagnostic { topic, source: file, line, game, message: reason, .. } = diagnostic.clone();
        let reject = Reject { id: 0, source: file, line: line.unwrap_or(0), first_line, game, topic, reason, text };
        let (topic, sum) = (serde_json::json!(topic), reject.checksum());
        let Reject { source: file, line, game, reason, text, .. } = reject;
        let row =
            (source, fingerprint as i64, file, line as i64, first_line as i64, game, topic.as_str(), reason, text, sum);
        self.insert_row(Table::Rejects, "(NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row).map(drop)
    }

    /// Stores the fixed form of a reject, for every source that has that text, and returns its id.
    pub(crate) fn fix_reject(&mut self, id: u64, game: &Game) -> Result<Id> {
        let sql = "SELECT min(other.id), other.source FROM rejects fixed JOIN rejects other
            ON other.id = fixed.id OR other.fingerprint = fixed.fingerprint AND other.source <> fixed.source AND fixed.fingerprint <> 0
            WHERE fixed.id = ? GROUP BY other.source";
        let rejects = self.database().select(sql, [id as i64], |row| Ok((row.get::<_, i64>(0)?, row.get(1)?)))?;
        let &(_, first_source) = rejects.first().ok_or(Error::Changed { game: None })?;
        let added = self.add_entered(first_source, game)?;
        for (reject, source) in rejects {
            self.remove_reject(reject as u64)?;
            self.share_game(added, source)?;
        }
        Ok(added)
    }

    pub(crate) fn remove_reject(&mut self, id: u64) -> Result<()> {
        self.delete_rows(Table::Rejects, "id = ?", [id as i64])
    }
}

#[test]
fn a_topic_from_a_later_release_is_no_damage() {
    let mut scratch = crate::testing::Scratch::new();
    scratch.import_text("[White \"Orlwick, T\"]\n\n1. e4 e5 2. Ke3 *", None);
    let reject = scratch.reject(1).unwrap().unwrap();
    scratch.execute("UPDATE rejects SET topic = 'new-topic'", []).unwrap();
    assert!(matches!(scratch.reject(1), Err(Error::Damaged(_))));
    scratch.execute("UPDATE rejects SET checksum = ?", [reject.checksum_with_topic(Some("new-topic"))]).unwrap();
    assert_eq!(scratch.reject(1).unwrap(), Some(Reject { topic: Topic::File, ..reject }));
}
