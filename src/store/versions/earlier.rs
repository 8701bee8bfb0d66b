//! The `earlier_versions` table: a game as it was before one source corrected it, while another has the earlier text.
//!
//! A row belongs to one text, by its fingerprint. A text with no row stands for the game as it is now. The blob is the
//! length of a [`VersionDigest`] as a varint, that digest, and the game (see `codec::game`). It is sealed.

use foldhash::HashSet;

use super::VersionDigest;
use crate::game::Game;
use crate::store::bytes::{Cursor, put_varint, seal, unseal};
use crate::store::codec::game;
use crate::store::supplies::SourceText;
use crate::store::undo::Table;
use crate::store::{Database, Id, SourceId, Writer};
use crate::{Error, Result};

pub(super) struct EarlierVersion {
    /// With the edits that were made here, so that nothing that was edited out stays readable.
    game: Game,
    supplied: VersionDigest,
}

impl EarlierVersion {
    fn encode(&self, id: Id) -> Vec<u8> {
        let (mut blob, digest) = (Vec::new(), self.supplied.encode(id));
        put_varint(&mut blob, digest.len() as u64);
        seal([blob, digest, game::encode(&self.game)].concat(), id)
    }

    pub(super) fn decode(blob: &[u8], id: Id) -> Result<EarlierVersion> {
        let decode = || {
            let mut blob = Cursor(unseal(blob, id)?);
            let length = blob.varint()?;
            let supplied = VersionDigest::decode(blob.take(length)?, id)?;
            Some(EarlierVersion { game: game::decode(blob.0)?, supplied })
        };
        decode().ok_or_else(|| Error::Damaged(format!("an earlier version of game {id} cannot be read")))
    }
}

struct VersionRow {
    id: i64,
    fingerprint: u64,
    data: Vec<u8>,
}

/// Whether a game has texts, and none is of its present version. A source whose text is not known may have that.
fn are_all_earlier(sources: &[SourceId], texts: &[SourceText], rows: &[VersionRow]) -> bool {
    !texts.is_empty()
        && sources.iter().all(|&source| texts.iter().any(|text| text.source == source))
        && texts.iter().all(|text| rows.iter().any(|row| row.fingerprint == text.fingerprint))
}

impl Database {
    /// The oldest first.
    fn version_rows(&self, game: Id) -> Result<Vec<VersionRow>> {
        let sql = "SELECT id, fingerprint, data FROM earlier_versions WHERE game = ? ORDER BY id";
        self.select(sql, [game as i64], |row| {
            Ok(VersionRow { id: row.get(0)?, fingerprint: row.get::<_, i64>(1)? as u64, data: row.get(2)? })
        })
    }

    pub(crate) fn has_earlier_versions(&self, game: Id) -> Result<bool> {
        Ok(self.number("SELECT 1 FROM earlier_versions WHERE game = ?", [game as i64])? == 1)
    }

    /// A game as one of its texts has it, if another source has corrected that.
    pub(crate) fn earlier_version(&self, game: Id, fingerprint: u64) -> Result<Option<Game>> {
        let row = self.version_rows(game)?.into_iter().find(|row| row.fingerprint == fingerprint);
        row.map(|row| Ok(EarlierVersion::decode(&row.data, game)?.game)).transpose()
    }

    /// The games that would go back to an earlier version if some sources were forgotten.
    pub(crate) fn games_corrected_only_by(&self, forgotten: &[SourceId]) -> Result<Vec<Id>> {
        let mut games = Vec::new();
        for (id, mut texts) in self.texts_of_games(&self.games_with_earlier_versions()?)? {
            let mut sources = self.sources_of(id)?;
            sources.retain(|source| !forgotten.contains(source));
            texts.retain(|text| sources.contains(&text.source));
            games.extend(are_all_earlier(&sources, &texts, &self.version_rows(id)?).then_some(id));
        }
        Ok(games)
    }

    /// The games and fingerprints of the texts that another source has corrected.
    pub(in crate::store) fn corrected_texts(&self) -> Result<HashSet<(Id, u64)>> {
        let read = |row: &rusqlite::Row| Ok((row.get::<_, i64>(0)? as Id, row.get::<_, i64>(1)? as u64));
        Ok(self.select("SELECT game, fingerprint FROM earlier_versions", [], read)?.into_iter().collect())
    }

    pub(in crate::store) fn games_with_earlier_versions(&self) -> Result<Vec<Id>> {
        let sql = "SELECT DISTINCT game FROM earlier_versions WHERE game IN (SELECT id FROM game_rows)";
        self.select(sql, [], |row| Ok(row.get::<_, i64>(0)? as Id))
    }
}

impl Writer<'_> {
    /// Before a game is corrected, keeps it as the version of a text, unless that text has an earlier one.
    pub(crate) fn keep_earlier_version(&mut self, id: Id, fingerprint: u64) -> Result<()> {
        let database = self.database();
        if database.version_rows(id)?.iter().all(|row| row.fingerprint != fingerprint) {
            let game = database.game_at(id)?;
            let version = EarlierVersion { supplied: database.supplied_version(id, &game)?, game };
            let row = (id as i64, fingerprint as i64, version.encode(id));
            self.insert_row(Table::EarlierVersions, "(NULL, ?, ?, ?)", row)?;
        }
        Ok(())
    }

    /// Edits each earlier version of a game. One for which `edit` gives `None` is dropped.
    pub(crate) fn edit_earlier_versions(&mut self, id: Id, edit: &dyn Fn(Game) -> Option<Game>) -> Result<()> {
        for row in self.database().version_rows(id)? {
            let EarlierVersion { game, supplied } = EarlierVersion::decode(&row.data, id)?;
            self.delete_rows(Table::EarlierVersions, "id = ?", [row.id])?;
            if let Some(game) = edit(game) {
                let row = (id as i64, row.fingerprint as i64, EarlierVersion { game, supplied }.encode(id));
                self.insert_row(Table::EarlierVersions, "(NULL, ?, ?, ?)", row)?;
            }
        }
        Ok(())
    }

    /// Drops the versions of some games that no source has any more. Where that is the present version, the latest
    /// of the others takes its place. Returns the number of such games.
    pub(crate) fn drop_unsupplied_versions(&mut self, games: &[Id]) -> Result<u64> {
        let (database, mut reverted) = (self.database(), 0);
        for (id, texts) in self.texts_of_games(games)? {
            let (wanted, mut dropped): (Vec<_>, Vec<_>) = database
                .version_rows(id)?
                .into_iter()
                .partition(|row| texts.iter().any(|text| text.fingerprint == row.fingerprint));
            if are_all_earlier(&database.sources_of(id)?, &texts, &wanted)
                && let Some(latest) = wanted.last().map(|row| row.data.clone())
            {
                reverted += 1;
                let EarlierVersion { game, supplied } = EarlierVersion::decode(&latest, id)?;
                self.update_game(id, &game, &supplied)?;
                dropped.extend(wanted.into_iter().filter(|row| row.data == latest));
            }
            dropped.iter().try_for_each(|row| self.delete_rows(Table::EarlierVersions, "id = ?", [row.id]))?;
        }
        Ok(reverted)
    }
}
