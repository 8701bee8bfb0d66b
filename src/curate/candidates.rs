//! Finds the few games that are worth comparing, in two replays and about 50 bytes a game.
//!
//! The first replay notes where each game ends. The second looks up every position of every game
//! among those ends, which finds the same, truncated and transposed copies alike.

use std::ops::ControlFlow;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::likeness::{LONG_PLIES, PositionKeys, UNIQUE_PLIES, with_players};
use crate::Result;
use crate::diagnostics::{Observer, Progress, check_cancelled};
use crate::game::{Date, GameId};
use crate::names::Name;
use crate::query::{Filter, Selection, SpellingId};
use crate::store::{Database, Mainline};

/// Where more games than this end in one position, only those with like surnames are compared.
const CROWDED: usize = 256;

/// Where a game ends.
struct GameEnd {
    key: u64,
    /// Its place among the selected games.
    game: u32,
    kind: EndKind,
}

/// The key of any but a long game covers its players' surnames too.
#[derive(Clone, Copy, PartialEq, Eq)]
enum EndKind {
    /// Too short to be taken for the start of another.
    Short,
    Long,
    /// Long, and in a position where more than [`CROWDED`] games end.
    Crowded,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Pairing {
    players: [SpellingId; 2],
    date: Date,
}

/// Every selected game, by its place in import order.
#[derive(Default)]
struct SelectedGames {
    ids: Vec<GameId>,
    pairings: Vec<Pairing>,
    /// Each player's `Name::signature` and `Name::surname_key`.
    players: HashMap<SpellingId, (u64, u64)>,
}

impl SelectedGames {
    fn new(database: &Database, selection: &Selection) -> Result<SelectedGames> {
        let mut selected = SelectedGames::default();
        selection.each_pairing(|id, players, date| {
            selected.ids.push(id);
            selected.pairings.push(Pairing { players, date });
        })?;
        database.each_spelling(|id, name| {
            let spelling = Name::new(name);
            selected.players.insert(id, (spelling.signature(), spelling.surname_key()));
        })?;
        Ok(selected)
    }

    fn players_of(&self, game: u32) -> [(u64, u64); 2] {
        self.pairings[game as usize].players.map(|id| self.players.get(&id).copied().unwrap_or_default())
    }

    /// A quick test that passes all that `ComparableGame::judge` would call duplicate or doubtful.
    fn may_match(&self, a: u32, b: u32, ply: usize) -> bool {
        let [year, other] = [a, b].map(|game| self.pairings[game as usize].date.year());
        (year.zip(other).is_none_or(|(year, other)| year == other) || ply >= UNIQUE_PLIES)
            && self.players_of(a).iter().zip(self.players_of(b)).all(|(a, b)| a.0 & b.0 != 0)
    }
}

/// Shows `visit` each ply and its key, and returns the last of them.
#[inline]
fn walk(mainline: &Mainline, mut visit: impl FnMut(usize, u64)) -> Result<(usize, u64)> {
    let (mut keys, mut last) = (PositionKeys::new(mainline.start()), (0, 0));
    mainline.replay(|ply, position, next| {
        last = (ply, keys.step(position, next));
        visit(ply, last.1);
        ControlFlow::<()>::Continue(())
    })?;
    Ok(last)
}

/// A Bloom filter small enough for the processor's cache: nearly every position is no game's end.
struct Bloom(Vec<u64>);

impl Bloom {
    fn place(&self, key: u64) -> (usize, u64) {
        ((key >> 18) as usize & (self.0.len() - 1), 1 << (key & 63) | 1 << (key >> 6 & 63) | 1 << (key >> 12 & 63))
    }

    fn new(count: usize, keys: impl Iterator<Item = u64>) -> Bloom {
        let mut bloom = Bloom(vec![0; (count / 4).next_power_of_two()]);
        for key in keys {
            let (word, bits) = bloom.place(key);
            bloom.0[word] |= bits;
        }
        bloom
    }

    #[inline]
    fn may_have(&self, key: u64) -> bool {
        let (word, bits) = self.place(key);
        self.0[word] & bits == bits
    }
}

/// Disjoint sets, each known by its least member.
struct DisjointSets(Vec<u32>);

impl DisjointSets {
    fn root(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            self.0[member as usize] = self.0[self.0[member as usize] as usize];
            member = self.0[member as usize];
        }
        member
    }

    fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b) as usize] = a.min(b);
    }
}

/// The number of games that a filter selects, and the sets of them within which any duplicates lie,
/// in order of their first ids.
pub(super) fn clusters(
    database: &Database,
    filter: &Filter,
    observer: &dyn Observer,
) -> Result<(u64, Vec<Vec<GameId>>)> {
    let selected = SelectedGames::new(database, &Selection::new(database, filter, observer)?)?;
    let games = selected.ids.len();
    let report = |replayed: usize| {
        observer.progress(Progress::of_games(replayed as u64 / 2, games as u64));
        check_cancelled(observer)
    };

    let by_players = |key, game| with_players(key, selected.players_of(game).map(|player| player.1));
    let mut ends: Vec<GameEnd> = Vec::with_capacity(games);
    let end = |game, mainline: &Mainline, ends: &mut Vec<_>| {
        let (plies, key) = walk(mainline, |_, _| {})?;
        let kind = if plies < LONG_PLIES { EndKind::Short } else { EndKind::Long };
        ends.push(GameEnd { key: if plies < LONG_PLIES { by_players(key, game) } else { key }, game, kind });
        Ok(())
    };
    database.replay_mainlines(&selected.ids, end, |some, done| {
        ends.extend(some);
        report(done)
    })?;
    let pairing = |game: u32| selected.pairings[game as usize];
    let sort = |ends: &mut [GameEnd]| {
        ends.par_sort_unstable_by(|a, b| a.key.cmp(&b.key).then_with(|| pairing(a.game).cmp(&pairing(b.game))));
    };
    sort(&mut ends);
    let mut crowded = HashSet::default();
    for same in
        ends.chunk_by_mut(|a, b| a.key == b.key).filter(|same| same.len() > CROWDED && same[0].kind == EndKind::Long)
    {
        crowded.insert(same[0].key);
        same.iter_mut().for_each(|end| (end.key, end.kind) = (by_players(end.key, end.game), EndKind::Crowded));
    }
    sort(&mut ends);
    let mut sets = DisjointSets((0..games as u32).collect());
    // One game stands for all that are like it, or a thousand copies would make a million pairs.
    ends.dedup_by(|end, first| {
        let alike = end.key == first.key && (end.kind != EndKind::Long || pairing(end.game) == pairing(first.game));
        alike.then(|| sets.join(end.game, first.game)).is_some()
    });
    ends.retain(|end| end.kind != EndKind::Short);

    let bloom = Bloom::new(ends.len(), ends.iter().map(|end| end.key).chain(crowded.iter().copied()));
    let pairs = |game, mainline: &Mainline, pairs: &mut Vec<_>| {
        let look_up = |ply, key| {
            if ply >= LONG_PLIES && bloom.may_have(key) {
                let key = if crowded.contains(&key) { by_players(key, game) } else { key };
                let ending = ends[ends.partition_point(|end| end.key < key)..].iter().take_while(|end| end.key == key);
                let fits = |end: &&GameEnd| {
                    end.game != game && (end.kind == EndKind::Crowded || selected.may_match(game, end.game, ply))
                };
                pairs.extend(ending.filter(fits).map(|end| (game, end.game)));
            }
        };
        walk(mainline, look_up).map(drop)
    };
    database.replay_mainlines(&selected.ids, pairs, |some, done| {
        some.into_iter().for_each(|(a, b)| sets.join(a, b));
        report(games + done)
    })?;
    drop(ends);

    let mut joined: Vec<_> = (0..games as u32).map(|game| (sets.root(game), game)).filter(|(a, b)| a != b).collect();
    joined.par_sort_unstable();
    let ids = |set: &[(u32, u32)]| {
        let places = std::iter::once(set[0].0).chain(set.iter().map(|member| member.1));
        places.map(|game| selected.ids[game as usize]).collect()
    };
    Ok((games as u64, joined.chunk_by(|a, b| a.0 == b.0).map(ids).collect()))
}
