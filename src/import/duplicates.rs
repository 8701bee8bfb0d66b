//! `--skip-duplicates`: the exact rule of `dedupe`, applied on the way in.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use crate::curate::{CHUNK, COMPARED, ComparableGame, LookAlikes, Original, Reason};
use crate::diagnostics::{Observer, check_cancelled};
use crate::game::Game;
use crate::query::{Filter, Selection};
use crate::store::{Database, Id, Prepared, Writer};
use crate::{Result, pipeline};

/// Asking one segment's index about a game takes as long as reading this many games.
const GAMES_PER_LOOKUP: u64 = 32;

pub(super) struct Duplicates {
    /// `ComparableGame::key` and id of this import's games, and of the stored ones that have been read.
    keys: BTreeSet<(u64, Id)>,
    /// For how many more segments the index may be asked about a game. `None` once every stored game has been read.
    lookups_left: Option<u64>,
    /// For each key that too many games share to compare them all, those games and an index of them.
    crowds: HashMap<u64, (Vec<Id>, LookAlikes)>,
}

/// What became of a game.
#[derive(Clone, Copy)]
pub(super) enum Placed {
    New(Id),
    /// Another source had supplied its text.
    SameText(Id),
    /// `merged` says that it had tags or notes to give.
    Duplicate {
        of: Id,
        merged: bool,
    },
}

fn key(game: &Game) -> Result<u64> {
    ComparableGame::key(&game.start, game.mainline.moves(), || Ok(game.tags.clone()))
}

impl Duplicates {
    pub(super) fn new(database: &Database) -> Result<Duplicates> {
        let lookups_left = Some(database.game_count()? / GAMES_PER_LOOKUP);
        Ok(Duplicates { keys: BTreeSet::new(), lookups_left, crowds: HashMap::default() })
    }

    /// Reads the stored games that may have the moves of some new ones: through the index for a few, and else all.
    fn read_stored(&mut self, writer: &mut Writer, games: &[Game], observer: &dyn Observer) -> Result<()> {
        let (database, Some(left)) = (writer.database(), self.lookups_left) else { return Ok(()) };
        writer.update_index()?;
        self.lookups_left = left.checked_sub((games.len() * database.segments()?.len().max(1)) as u64);
        let mut ids = Vec::new();
        if self.lookups_left.is_none() {
            ids = Selection::new(database, &Filter::default(), observer)?.ids()?;
        }
        for game in games.iter().filter(|_| self.lookups_left.is_some()) {
            let moves = game.mainline.moves().len().div_ceil(2).to_string();
            let filter =
                Filter::default().with_position(game.end()).with("min-moves", &moves)?.with("max-moves", &moves)?;
            ids.extend(Selection::new(database, &filter, &())?.ids()?);
        }
        let keys = |ids: &[Id]| {
            let rows = database.mainlines(ids)?;
            let keyed = rows.iter().map(|row| {
                let (mainline, tags) = (row.mainline()?, || Ok(database.game_at(row.id())?.tags));
                Ok((ComparableGame::key(mainline.start(), &mainline.moves()?, tags)?, row.id()))
            });
            keyed.collect::<Result<Vec<_>>>()
        };
        let mut all = Vec::with_capacity(ids.len());
        pipeline::map_ordered(ids.chunks(CHUNK).collect(), keys, |some| {
            all.extend(some);
            check_cancelled(observer)
        })?;
        self.keys.append(&mut all.into_iter().collect());
        Ok(())
    }

    /// The games that `copy` may be a copy of. `unwritten` has those that are not in the database yet.
    fn candidates(
        &mut self,
        database: &Database,
        key: u64,
        copy: &ComparableGame,
        unwritten: &Originals,
    ) -> Result<Vec<Id>> {
        let same_moves = || self.keys.range((key, 0)..=(key, Id::MAX)).map(|&(_, id)| id);
        let (ids, index) = match self.crowds.entry(key) {
            Entry::Occupied(crowd) => crowd.into_mut(),
            Entry::Vacant(_) if same_moves().nth(COMPARED).is_none() => return Ok(same_moves().collect()),
            Entry::Vacant(place) => {
                let (mut ids, mut index) = (Vec::new(), LookAlikes::default());
                for id in same_moves() {
                    let stored = if unwritten.contains_key(&id) { None } else { read(database, id)? };
                    if let Some(original) = unwritten.get(&id).or(stored.as_ref()) {
                        index.add(&original.kept);
                        ids.push(id);
                    }
                }
                place.insert((ids, index))
            }
        };
        Ok(index.candidates(copy).into_iter().map(|place| ids[place]).collect())
    }

    /// Adds the games that are new, and gives what only a duplicate has to the game that it copies.
    /// `prepared` holds all of `games`.
    pub(super) fn add(
        &mut self,
        writer: &mut Writer,
        source: u32,
        games: Vec<Game>,
        mut prepared: Prepared,
        observer: &dyn Observer,
    ) -> Result<Vec<Placed>> {
        self.read_stored(writer, &games, observer)?;
        let (database, first) = (writer.database(), writer.last_game() + 1);
        let (mut originals, mut placed, mut next) = (Originals::new(), Vec::new(), first);
        for game in games {
            let (key, copy) = (key(&game)?, ComparableGame::new(game));
            let candidates = self.candidates(database, key, &copy, &originals)?;
            for &id in &candidates {
                if !originals.contains_key(&id) {
                    originals.extend(read(database, id)?.map(|original| (id, original)));
                }
            }
            // One that fits several different games is left for a person to judge.
            let found = Original::find(candidates.iter().filter_map(|id| Some((*id, originals.get(id)?))), &copy);
            if let Some((id, Ok(Reason::SameMoves))) = found
                && let Some(gains) = originals.get_mut(&id).and_then(|original| original.absorb(&copy.game))
            {
                placed.push(Placed::Duplicate { of: id, merged: !gains.is_empty() });
                continue;
            }
            if let Some((ids, index)) = self.crowds.get_mut(&key) {
                ids.push(next);
                index.add(&copy);
            }
            self.keys.insert((key, next));
            originals.insert(next, Original::new(copy));
            placed.push(Placed::New(next));
            next += 1;
        }
        for (&id, original) in originals.range(..first) {
            original.completed().map_or(Ok(()), |game| writer.edit_game(id, game))?;
        }
        if next - first < placed.len() as u64 {
            let mut preparer = Prepared::builder();
            originals.range(first..).for_each(|(_, new)| preparer.add(new.completed().unwrap_or(&new.kept.game)));
            prepared = preparer.finish();
        }
        writer.add_games(source, prepared)?;
        Ok(placed)
    }
}

/// The games of one batch, and the stored ones that they were compared with.
type Originals = BTreeMap<Id, Original>;

/// `None` for a game that its corrected version has replaced meanwhile.
fn read(database: &Database, id: Id) -> Result<Option<Original>> {
    let game = (database.present_id(id)? == Some(id)).then(|| database.game_at(id)).transpose()?;
    Ok(game.map(|game| Original::new(ComparableGame::new(game))))
}
