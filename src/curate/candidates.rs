//! Finds the few games that are worth comparing, in two replays and about 50 bytes a game.
//!
//! The first replay notes where each game ends. The second looks up every position of every game
//! among those ends, which finds the same, truncated and transposed copies alike.

use std::ops::ControlFlow;

use foldhash::HashMap;
use rayon::prelude::*;

use super::likeness::{LONG, Trail, UNIQUE, with_players};
use crate::Result;
use crate::diagnostics::{Observer, Progress, check_cancelled};
use crate::game::{Date, GameId};
use crate::names::Name;
use crate::query::{Filter, Selection, SpellingId};
use crate::store::{Database, Id, Mainline};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Header {
    players: [SpellingId; 2],
    date: Date,
}

/// Every selected game, by its place in import order.
#[derive(Default)]
struct Census {
    ids: Vec<GameId>,
    headers: Vec<Header>,
    /// Each player's `Name::signature` and `Name::surname_key`.
    players: HashMap<SpellingId, (u64, u64)>,
}

impl Census {
    fn new(database: &Database, selection: &Selection) -> Result<Census> {
        let mut census = Census::default();
        selection.each_pairing(|id, players, date| {
            census.ids.push(id);
            census.headers.push(Header { players, date });
        })?;
        database.each_spelling(|id, name| {
            let spelling = Name::new(name);
            census.players.insert(id, (spelling.signature(), spelling.surname_key()));
        })?;
        Ok(census)
    }

    fn players_of(&self, game: u32) -> [(u64, u64); 2] {
        self.headers[game as usize].players.map(|id| self.players.get(&id).copied().unwrap_or_default())
    }

    /// A quick test that passes all that `ComparableGame::judge` would call duplicate or doubtful.
    fn may_match(&self, a: u32, b: u32, ply: usize) -> bool {
        let [year, other] = [a, b].map(|game| self.headers[game as usize].date.year());
        (year.zip(other).is_none_or(|(year, other)| year == other) || ply >= UNIQUE)
            && self.players_of(a).iter().zip(self.players_of(b)).all(|(a, b)| a.0 & b.0 != 0)
    }
}

/// Shows `visit` each ply and its key, and returns the last of them.
#[inline]
fn walk(mainline: &Mainline, mut visit: impl FnMut(usize, u64)) -> Result<(usize, u64)> {
    let (mut trail, mut last) = (Trail::new(mainline.start()), (0, 0));
    mainline.replay(|ply, position, next| {
        last = (ply, trail.step(position, next));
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

    fn new(keys: impl ExactSizeIterator<Item = u64>) -> Bloom {
        let mut bloom = Bloom(vec![0; (keys.len() / 4).next_power_of_two()]);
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
struct Sets(Vec<u32>);

impl Sets {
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
pub(super) fn clusters(database: &Database, filter: &Filter, observer: &dyn Observer) -> Result<(u64, Vec<Vec<Id>>)> {
    let census = Census::new(database, &Selection::new(database, filter, observer)?)?;
    let games = census.ids.len();
    let report = |replayed: usize| {
        observer.progress(Progress::of_games(replayed as u64 / 2, games as u64));
        check_cancelled(observer)
    };

    // Each game's key, its place, and whether it is too short to be a prefix.
    let mut ends: Vec<(u64, u32, bool)> = Vec::with_capacity(games);
    let end = |game, mainline: &Mainline, ends: &mut Vec<_>| {
        let (plies, key) = walk(mainline, |_, _| {})?;
        let key = if plies < LONG { with_players(key, census.players_of(game).map(|player| player.1)) } else { key };
        ends.push((key, game, plies < LONG));
        Ok(())
    };
    database.replay_mainlines(&census.ids, end, |some, done| {
        ends.extend(some);
        report(done)
    })?;
    let header = |game: u32| census.headers[game as usize];
    ends.par_sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| header(a.1).cmp(&header(b.1))));
    let mut sets = Sets((0..games as u32).collect());
    // One game stands for all that are like it, or a thousand copies would make a million pairs.
    ends.dedup_by(|&mut (key, game, is_short), first| {
        let alike = key == first.0 && (is_short || header(game) == header(first.1));
        alike.then(|| sets.join(game, first.1)).is_some()
    });
    ends.retain(|&(.., is_short)| !is_short);

    let bloom = Bloom::new(ends.iter().map(|end| end.0));
    let pairs = |game, mainline: &Mainline, pairs: &mut Vec<_>| {
        let look_up = |ply, key| {
            if ply >= LONG && bloom.may_have(key) {
                let ending = ends[ends.partition_point(|end| end.0 < key)..].iter().take_while(|end| end.0 == key);
                let others =
                    ending.map(|end| end.1).filter(|&other| other != game && census.may_match(game, other, ply));
                pairs.extend(others.map(|other| (game, other)));
            }
        };
        walk(mainline, look_up).map(drop)
    };
    database.replay_mainlines(&census.ids, pairs, |some, done| {
        some.into_iter().for_each(|(a, b)| sets.join(a, b));
        report(games + done)
    })?;
    drop(ends);

    let mut joined: Vec<_> = (0..games as u32).map(|game| (sets.root(game), game)).filter(|(a, b)| a != b).collect();
    joined.par_sort_unstable();
    let ids = |set: &[(u32, u32)]| {
        let places = std::iter::once(set[0].0).chain(set.iter().map(|member| member.1));
        places.map(|game| census.ids[game as usize].into()).collect()
    };
    Ok((games as u64, joined.chunk_by(|a, b| a.0 == b.0).map(ids).collect()))
}
