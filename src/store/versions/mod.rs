//! The `edited_games` table: how a game that was changed here stood when its source supplied it.
//!
//! It holds hashes and no text, since what was edited out of a game must not stay readable. The blob is the two
//! version keys, the number of plies as a varint, and then hashes of four bytes in order. It is sealed.

mod earlier;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use self::earlier::EarlierVersion;
use super::bytes::{Cursor, put_varint, seal, unseal};
use super::undo::Table;
use super::{Database, Id, Writer};
use crate::game::{Game, Note};
use crate::rules::{Move, Position};
use crate::{Error, Result};

/// Enough of one version of a game to tell what another has changed.
#[derive(PartialEq)]
pub(crate) struct VersionDigest {
    /// Hashes of the moves, and of the players and the occasion. A correction leaves one of them as it was.
    pub keys: [u64; 2],
    pub plies: usize,
    /// Sorted: of each tag's name, of each tag with its value, and of each note of the mainline.
    hashes: Vec<u32>,
}

fn moves_hash(start: &Position, moves: &[Move]) -> u64 {
    let bytes: Vec<_> = moves.iter().map(|m| m.bits().to_le_bytes()).collect();
    xxh3_64_with_seed(bytes.as_flattened(), start.key().0)
}

fn tag_hash(name: &str, value: Option<&str>) -> u64 {
    let of_name = xxh3_64(name.as_bytes());
    value.map_or(of_name, |value| xxh3_64_with_seed(value.as_bytes(), of_name))
}

/// However its comments are wrapped into lines.
fn note_hash(seed: u64, note: &Note) -> u64 {
    match note {
        Note::Nag(nag) => xxh3_64_with_seed(&[0, *nag], seed),
        Note::Comment(text) => text.split_whitespace().fold(!seed, |sum, word| xxh3_64_with_seed(word.as_bytes(), sum)),
        Note::Variation(line) => {
            let moves = line.moves.iter().fold(seed, |sum, m| xxh3_64_with_seed(&m.bits().to_le_bytes(), sum));
            line.notes.iter().fold(moves, |sum, (ply, note)| note_hash(sum.wrapping_add(*ply as u64), note))
        }
    }
}

impl VersionDigest {
    pub(crate) fn of(game: &Game) -> VersionDigest {
        let (keys, line) = (VersionDigest::keys_of(game), &game.mainline);
        let tags = game.tags.iter().flat_map(|(name, value)| [tag_hash(name, None), tag_hash(name, Some(value))]);
        let notes = line.notes.iter().map(|(ply, note)| note_hash(*ply as u64, note));
        let mut hashes: Vec<_> = tags.chain(notes).map(|hash| hash as u32).collect();
        hashes.sort_unstable();
        VersionDigest { keys, plies: line.moves.len(), hashes }
    }

    pub(crate) fn keys_of(game: &Game) -> [u64; 2] {
        let occasion = ["White", "Black", "Event", "Date", "Round"].map(|tag| game.tags.get(tag).unwrap_or("?"));
        [moves_hash(&game.start, &game.mainline.moves), xxh3_64(occasion.join("\n").as_bytes())]
    }

    fn has(&self, hash: u64) -> bool {
        self.hashes.binary_search(&(hash as u32)).is_ok()
    }

    pub(crate) fn had_moves(&self, start: &Position, moves: &[Move]) -> bool {
        moves_hash(start, moves) == self.keys[0]
    }

    /// Whether a tag had this value; with `None`, whether it was absent.
    pub(crate) fn had_tag(&self, name: &str, value: Option<&str>) -> bool {
        self.has(tag_hash(name, value)) == value.is_some()
    }

    pub(crate) fn had_note(&self, ply: usize, note: &Note) -> bool {
        self.has(note_hash(ply as u64, note))
    }

    fn encode(&self, id: Id) -> Vec<u8> {
        let mut blob = self.keys.map(u64::to_le_bytes).concat();
        put_varint(&mut blob, self.plies as u64);
        blob.extend(self.hashes.iter().flat_map(|hash| hash.to_le_bytes()));
        seal(blob, id)
    }

    fn decode(blob: &[u8], id: Id) -> Option<VersionDigest> {
        let mut blob = Cursor(unseal(blob, id)?);
        let (keys, plies) = ([blob.array()?, blob.array()?].map(u64::from_le_bytes), blob.varint()?);
        let hashes = blob.0.as_chunks().0.iter().map(|bytes| u32::from_le_bytes(*bytes)).collect();
        Some(VersionDigest { keys, plies, hashes })
    }
}

impl Database {
    /// The version of a game that its source supplied. `present` is the game as it is now.
    pub(crate) fn supplied_version(&self, id: Id, present: &Game) -> Result<VersionDigest> {
        match self.select_one::<Option<Vec<u8>>>("SELECT supplied FROM edited_games WHERE id = ?", [id as i64])? {
            None => Ok(VersionDigest::of(present)),
            Some(Some(blob)) => VersionDigest::decode(&blob, id)
                .ok_or_else(|| Error::Damaged(format!("the record of the edits to game {id} cannot be read"))),
            // Format 1 did not record which notes were added here, so any may have been.
            Some(None) => {
                let mut bare = present.clone();
                bare.mainline.notes.clear();
                Ok(VersionDigest::of(&bare))
            }
        }
    }

    /// The games of which a supplied or an earlier version cannot be read.
    pub(super) fn damaged_versions(&self) -> Result<Vec<Id>> {
        let mut games = std::collections::BTreeSet::new();
        let mut check = |sql, is_sound: fn(&[u8], Id) -> bool| {
            let damaged = self.select(sql, [], |row| {
                let id = row.get::<_, i64>(0)? as Id;
                Ok(Some(id).filter(|_| !row.get_ref_unwrap(1).as_blob().is_ok_and(|blob| is_sound(blob, id))))
            });
            damaged.map(|damaged| games.extend(damaged.into_iter().flatten()))
        };
        check("SELECT id, supplied FROM edited_games WHERE supplied IS NOT NULL", |blob, id| {
            VersionDigest::decode(blob, id).is_some()
        })?;
        check("SELECT game, data FROM earlier_versions", |blob, id| EarlierVersion::decode(blob, id).is_ok())?;
        Ok(games.into_iter().collect())
    }

    /// Whether a game was changed here since its source supplied it.
    pub(crate) fn is_edited(&self, id: Id) -> Result<bool> {
        Ok(self.number("SELECT 1 FROM edited_games WHERE id = ?", [id as i64])? == 1)
    }
}

impl Writer<'_> {
    /// Stores another game under an id, as a change that was made here and not in its source.
    pub(crate) fn edit_game(&mut self, id: Id, game: &Game) -> Result<()> {
        let sql = "SELECT supplied IS NOT NULL FROM edited_games WHERE id = ?";
        if self.database().number(sql, [id as i64])? == 0 {
            let supplied = self.database().supplied_version(id, &self.database().game_at(id)?)?;
            self.set_supplied_version(id, Some(&supplied))?;
        }
        self.replace_game(id, game)
    }

    /// Stores another version from a source: `supplied`, or that with the edits made here.
    pub(crate) fn update_game(&mut self, id: Id, game: &Game, supplied: &VersionDigest) -> Result<()> {
        self.set_supplied_version(id, Some(supplied).filter(|&supplied| *supplied != VersionDigest::of(game)))?;
        self.replace_game(id, game)
    }

    fn set_supplied_version(&mut self, id: Id, version: Option<&VersionDigest>) -> Result<()> {
        self.delete_rows(Table::EditedGames, "id = ?", [id as i64])?;
        let Some(version) = version else { return Ok(()) };
        self.insert_row(Table::EditedGames, "(?, ?)", (id as i64, version.encode(id))).map(drop)
    }
}

/// A digest cannot be made again from the rows, so its hashes are file format, with the keys and move bits in them.
#[test]
fn a_digest_has_known_bytes() {
    let game = Game::from_pgn("[White \"Orlwick, T\"] 1. e4! {Bold.} (1. d4 {Calm.}) e5 *", &()).unwrap();
    assert_eq!(xxh3_64(&VersionDigest::of(&game).encode(7)), 16_543_817_868_300_634_126);
}
