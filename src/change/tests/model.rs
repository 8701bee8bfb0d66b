//! Random changes and undos, against a list of games.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use super::*;
use crate::ImportOptions;
use crate::curate::names::{self, Action, Proposal};
use crate::curate::{Scope, TagChange};
use crate::game::Note;
use crate::testing::text_input;

const SOURCES: [&str; 3] = ["a", "b", "c"];
const SPELLING: [&str; 2] = ["Réti,R", "Reti, Richard"];

#[derive(Clone, Default, PartialEq)]
struct State {
    /// Each game, and the places in `SOURCES` of those that have it.
    games: BTreeMap<Id, (Game, BTreeSet<usize>)>,
    /// For each source, its games by their place in the pool, and the ids that they came to.
    supplied: [BTreeMap<usize, Id>; 3],
    aliased: bool,
}

struct Model {
    scratch: Scratch,
    pool: Vec<Game>,
    rng: Rng,
    state: State,
    earlier: Vec<State>,
    last_id: Id,
}

fn rename(game: &mut Game, [from, to]: [&str; 2], undo: bool) {
    for (tag, original) in [("White", "OriginalWhite"), ("Black", "OriginalBlack")] {
        if undo && game.tags.get(original) == Some(from) && game.tags.get(tag) == Some(to) {
            game.tags.set(tag, from);
            game.tags.remove(original);
        } else if !undo && game.tags.get(tag) == Some(from) {
            game.tags.rewrite(tag, to);
        }
    }
}

impl Model {
    fn some_ids(&mut self, most: usize) -> Vec<Id> {
        let count = self.rng.usize(1..=most);
        self.rng.choose_multiple(self.state.games.keys().copied(), count)
    }

    /// The source keeps what it had, and gains some games. Every game of the pool has a round of its own, but the
    /// second half is the first with a comment.
    fn import(&mut self, skip_duplicates: bool) {
        let (source, State { games, supplied, aliased }) = (self.rng.usize(..3), &mut self.state);
        let picks: BTreeSet<_> =
            supplied[source].keys().copied().chain((0..25).map(|_| self.rng.usize(..self.pool.len()))).collect();
        let text = to_pgn(&picks.iter().map(|&pick| self.pool[pick].clone()).collect::<Vec<_>>());
        let options = ImportOptions { skip_duplicates, ..Default::default() };
        let counts = self.scratch.import([text_input(&text, Some(SOURCES[source]))], &options, &()).unwrap();
        let mut duplicates = 0;
        for pick in picks.into_iter().filter(|pick| !supplied[source].contains_key(pick)).collect::<Vec<_>>() {
            let shared = supplied.iter().filter_map(|texts| texts.get(&pick)).rev().find(|id| games.contains_key(id));
            let stored = self.scratch.supplied_game(SOURCES[source], &self.pool[pick]);
            let id = shared.copied().unwrap_or(stored);
            if shared.is_none() && stored <= self.last_id {
                // Which copies are duplicates is tested elsewhere; here, that nothing of one is lost.
                let (merged, copy) = (self.scratch.game_at(id).unwrap(), &self.pool[pick]);
                assert!(skip_duplicates && merged.mainline.moves == copy.mainline.moves);
                assert!(merged.mainline.notes.len() >= copy.mainline.notes.len());
                (games.get_mut(&id).unwrap().0, duplicates) = (merged, duplicates + 1);
            } else if shared.is_none() {
                self.last_id += 1;
                let mut game = self.pool[pick].clone();
                if *aliased {
                    rename(&mut game, SPELLING, false);
                }
                games.insert(self.last_id, (game, BTreeSet::new()));
            }
            let id = if games.contains_key(&stored) { stored } else { id };
            games.get_mut(&id).unwrap().1.insert(source);
            supplied[source].insert(pick, id);
        }
        assert_eq!((counts.duplicates, counts.updated), (duplicates, 0));
    }

    fn replace(&mut self) {
        let mut plan = Plan::new(&self.scratch, "edit", "").unwrap();
        for id in self.some_ids(3) {
            let (old, mut new) =
                (&mut self.state.games.get_mut(&id).unwrap().0, self.rng.choice(&self.pool).unwrap().clone());
            new.tags.set("Round", &format!("{}", 1000 + self.rng.u32(..1000)));
            new.tags.set("White", &format!("Player {}", self.rng.u32(..1000)));
            new.tags.set("Black", "Flohr, Salo");
            plan.replace(id.into(), Revision::of(old), &new).unwrap();
            *old = new;
        }
        self.scratch.apply(plan, &()).unwrap();
    }

    fn retag(&mut self) {
        let choices = [
            ("Result", "0-1"),
            ("WhiteElo", "2801"),
            ("Date", "2020.02.02"),
            ("Event", "Lantern Open"),
            ("Opening", "?"),
        ];
        let ((name, value), ids) = (self.rng.choice(choices).unwrap(), self.some_ids(8));
        let changes = [TagChange::Unset("BlackElo".to_owned()), TagChange::Set(name.to_owned(), value.to_owned())];
        let plan =
            curate::retag(&Selection::new(&self.scratch, &with_ids(&ids), &()).unwrap(), &changes, "").unwrap().0;
        self.scratch.apply(plan, &()).unwrap();
        for id in ids {
            let tags = &mut self.state.games.get_mut(&id).unwrap().0.tags;
            tags.remove("BlackElo");
            tags.set(name, value);
        }
    }

    fn delete(&mut self) {
        let ids = self.some_ids(6);
        delete(&mut self.scratch, &with_ids(&ids), Scope::Games);
        let has_player = |games: &BTreeMap<Id, (Game, _)>| {
            games.values().any(|(game, _)| ["White", "Black"].iter().any(|tag| game.tags.get(tag) == Some(SPELLING[1])))
        };
        let had_player = has_player(&self.state.games);
        self.state.games.retain(|id, _| !ids.contains(id));
        self.state.aliased &= !had_player || has_player(&self.state.games);
    }

    fn take_back_source(&mut self) {
        let source = self.rng.usize(..3);
        delete(
            &mut self.scratch,
            &Filter::default().with("source", SOURCES[source]).unwrap(),
            Scope::Sources(SOURCES[source]),
        );
        self.state.games.retain(|_, (_, sources)| !sources.remove(&source) || !sources.is_empty());
        self.state.supplied[source].clear();
    }

    fn rename(&mut self) {
        let (undo, [spelling, name]) = (self.state.aliased, SPELLING.map(str::to_owned));
        let action = if undo { Action::Apart } else { Action::Merge };
        let proposal = Proposal { action, spelling, name, evidence: String::new(), line: 1 };
        let plan = names::apply(&self.scratch, vec![proposal], "names.csv", &()).unwrap().0;
        self.scratch.apply(plan, &()).unwrap();
        self.state.games.values_mut().for_each(|(game, _)| rename(game, SPELLING, undo));
        self.state.aliased = !undo;
    }

    fn dedupe(&mut self) {
        let mut groups = Vec::new();
        let note = |finding: &curate::Finding| {
            groups.extend(finding.remove.iter().map(|copy| (Id::from(copy.id), Id::from(finding.keep.id))));
            Ok(())
        };
        let plan = curate::dedupe(&self.scratch, &Filter::default(), &(), note).unwrap().0;
        self.scratch.apply(plan, &()).unwrap();
        for (copy, kept) in groups {
            let ((removed, sources), merged) =
                (self.state.games.remove(&copy).unwrap(), self.scratch.game_at(kept).unwrap());
            assert!(
                merged.tags.get("Round") == removed.tags.get("Round")
                    && merged.mainline.notes.len() >= removed.mainline.notes.len()
            );
            let entry = self.state.games.get_mut(&kept).unwrap();
            *entry = (merged, &entry.1 | &sources);
            self.state
                .supplied
                .iter_mut()
                .flat_map(BTreeMap::values_mut)
                .filter(|id| **id == copy)
                .for_each(|id| *id = kept);
        }
    }

    fn assert_agrees(&self) {
        self.scratch.assert_sound();
        let expected: Vec<_> = self.state.games.iter().map(|(&id, (game, _))| (id, game.clone())).collect();
        assert_eq!(stored(&self.scratch), expected);
        for (place, source) in SOURCES.iter().enumerate() {
            let filter = Filter::default().with("source", source).unwrap();
            let expected =
                self.state.games.iter().filter(|(_, (_, sources))| sources.contains(&place)).map(|(&id, _)| id);
            assert_eq!(Selection::new(&self.scratch, &filter, &()).unwrap().ids().unwrap(), Vec::from_iter(expected));
        }
        let players = expected.iter().flat_map(|(_, game)| ["White", "Black"].map(|tag| game.tags.get(tag)));
        assert_eq!(self.scratch.info().unwrap().players, players.collect::<BTreeSet<_>>().len() as u64);
        assert_eq!(self.scratch.history().unwrap().len(), self.earlier.len());
    }
}

#[test]
fn random_changes_and_undos_agree_with_a_model() {
    // Segments are rebuilt; patched; and patched with keys so short that they collide.
    for (seed, (patch_cost, spare_bits)) in (0..).zip([(256, 3), (1, 3), (1, -6)]) {
        let mut pool = random_games(seed, 40);
        for (round, game) in pool.iter_mut().enumerate() {
            game.tags.set("Round", &format!("{}", round + 1));
            game.mainline.moves.truncate(30);
        }
        pool.extend_from_within(..);
        pool[40..].iter_mut().for_each(|game| game.mainline.annotate(0, Note::Comment("Bold.".to_owned())));
        let (scratch, rng) = (Scratch::new(), Rng::with_seed(seed));
        let mut model = Model { scratch, pool, rng, state: State::default(), earlier: Vec::new(), last_id: 0 };
        let tuning = &mut model.scratch.tuning;
        (tuning.max_span, tuning.patch_cost, tuning.spare_bits) = (64, patch_cost, spare_bits);
        for step in 0..50 {
            let (before, choice) =
                (model.state.clone(), if model.state.games.is_empty() { 0 } else { model.rng.u32(..16) });
            println!("seed {seed}, step {step}, choice {choice}");
            match choice {
                0..3 => model.import(choice == 2),
                3..5 => model.replace(),
                5..7 => model.retag(),
                7..9 => model.delete(),
                9 => model.take_back_source(),
                10 => model.rename(),
                11 => model.dedupe(),
                _ => {
                    assert!(model.scratch.undo(&()).unwrap().is_some());
                    model.state = model.earlier.pop().unwrap();
                }
            }
            if choice < 12 && model.state != before {
                model.earlier.push(before);
            }
            model.assert_agrees();
        }
        while let Some(state) = model.earlier.pop() {
            model.scratch.undo(&()).unwrap();
            model.state = state;
            model.assert_agrees();
        }
        assert!(model.state.games.is_empty() && model.scratch.sources().unwrap().is_empty());
    }
}
