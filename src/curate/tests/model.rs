//! Random imports, deletes, renames and dedupes, against a list of games.

use std::collections::{BTreeMap, BTreeSet};

use super::*;
use crate::curate::{Scope, delete};
use crate::game::Note;

const NAMES: [&str; 4] = ["Reti, Richard", "Tal, Mikhail", "Keres, Paul", "Euwe, Max"];
const SHORT_NAMES: [&str; 4] = ["Reti,R", "Tal,M", "Keres,P", "Euwe,M"];
const SOURCES: [&str; 3] = ["a", "b", "c"];

/// A copy of one of the pool's games.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Version {
    original: usize,
    truncated: bool,
    annotated: bool,
    respelled: bool,
}

#[derive(Default)]
struct Model {
    games: BTreeMap<Id, (usize, Version)>,
    last_id: Id,
    supplied: [BTreeSet<Version>; 3],
    aliased: [bool; 4],
}

impl Version {
    fn game(self, pool: &[Game], aliased: [bool; 4]) -> Game {
        let (mut game, player) = (pool[self.original].clone(), self.original % 4);
        game.tags.set("White", if self.respelled && !aliased[player] { SHORT_NAMES[player] } else { NAMES[player] });
        if self.respelled && aliased[player] {
            game.tags.set("OriginalWhite", SHORT_NAMES[player]);
        }
        if self.truncated {
            game.mainline.moves.truncate(24);
        }
        if self.annotated {
            game.mainline.annotate(3, Note::Comment("Bold.".to_owned()));
        }
        game
    }
}

impl Model {
    fn import(&mut self, source: usize, versions: &BTreeSet<Version>, skip_duplicates: bool) {
        for &version in versions.iter().filter(|&&version| self.supplied[source].insert(version)) {
            let same_moves = |(_, other): &&mut (_, Version)| {
                (other.original, other.truncated) == (version.original, version.truncated)
            };
            match self.games.values_mut().find(same_moves).filter(|_| skip_duplicates) {
                Some((_, stored)) => stored.annotated |= version.annotated,
                None => {
                    self.last_id += 1;
                    self.games.insert(self.last_id, (source, version));
                }
            }
        }
    }

    fn dedupe(&mut self) {
        let mut ranked: Vec<_> = std::mem::take(&mut self.games).into_iter().collect();
        // A game that has been renamed has one more tag; one that could be has fewer letters.
        let tags = |one: Version| if one.respelled { if self.aliased[one.original % 4] { 0 } else { 2 } } else { 1 };
        ranked.sort_by_key(|&(id, (_, one))| (one.original, one.truncated, !one.annotated, tags(one), id));
        for copies in ranked.chunk_by(|a, b| a.1.1.original == b.1.1.original) {
            let (id, (_, best)) = copies[0];
            let &(_, (source, _)) = copies.iter().min_by_key(|(id, _)| id).unwrap();
            let annotated = copies.iter().any(|(_, (_, copy))| copy.annotated);
            self.games.insert(id, (source, Version { annotated, ..best }));
        }
    }
}

fn delete_where(scratch: &Scratch, name: &str, value: &str, scope: Scope) {
    let filter = Filter::default().with(name, value).unwrap();
    edit(scratch, |writer| delete(scratch, &Selection::new(scratch, &filter, &())?, scope, Some(writer))).unwrap();
}

#[test]
fn random_changes_agree_with_a_model() {
    for seed in 0..2 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let long = crate::testing::random_games(seed, 60).into_iter().filter(|game| game.mainline.moves.len() > 30);
        let unfinished = long.filter(|game| game.ending().is_none()).take(12).enumerate();
        let pool: Vec<_> = unfinished
            .map(|(round, game)| tagged(&game, &[("Round", &format!("{}", round + 1)), ("Black", "Flohr, Salo")]))
            .collect();
        let (mut scratch, mut model) = (Scratch::new(), Model::default());
        scratch.tuning.max_span = 16;
        for step in 0..40 {
            let (source, player) = (rng.usize(..3), rng.usize(..4));
            match rng.u32(..9) {
                choice @ 0..4 => {
                    let version = |_| Version {
                        original: rng.usize(..pool.len()),
                        truncated: rng.bool(),
                        annotated: rng.bool(),
                        respelled: rng.bool(),
                    };
                    let (versions, skip_duplicates): (BTreeSet<_>, _) = ((0..10).map(version).collect(), choice == 0);
                    if skip_duplicates {
                        // So that no game fits two.
                        remove_duplicates(&scratch);
                        model.dedupe();
                    }
                    let games: Vec<_> = versions.iter().map(|version| version.game(&pool, [false; 4])).collect();
                    import(&mut scratch, &games, Some(SOURCES[source]), skip_duplicates);
                    model.import(source, &versions, skip_duplicates);
                }
                4 => {
                    delete_where(&scratch, "source", SOURCES[source], Scope::Sources(SOURCES[source]));
                    model.games.retain(|_, (from, _)| *from != source);
                    model.supplied[source].clear();
                }
                5 => {
                    delete_where(&scratch, "white", &[NAMES[player], SHORT_NAMES[player]].join("|"), Scope::Games);
                    model.games.retain(|_, (_, version)| version.original % 4 != player);
                }
                6 | 7 => {
                    model.aliased[player] ^= true;
                    let action = if model.aliased[player] { Action::Merge } else { Action::Apart };
                    rename(&scratch, &[(action, SHORT_NAMES[player], NAMES[player])]).unwrap();
                }
                _ => {
                    remove_duplicates(&scratch);
                    model.dedupe();
                }
            }
            scratch.assert_sound();
            let expected: Vec<_> =
                model.games.iter().map(|(&id, (_, one))| (id, one.game(&pool, model.aliased))).collect();
            assert_eq!(stored(&scratch), expected, "seed {seed}, step {step}");
            let ordinary = expected
                .iter()
                .filter(|(_, game)| game.start.key() == crate::Position::start(crate::Variant::Chess).key());
            assert_eq!(scratch.explore(&Filter::default()).unwrap().games, ordinary.count() as u64);
        }
    }
}
