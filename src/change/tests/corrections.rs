//! Sources that have different versions of one game.

use std::collections::BTreeMap;

use super::*;
use crate::game::Note;

const SOURCES: [&str; 3] = ["a", "b", "c"];

fn take_back(database: &mut Database, source: &str) {
    delete(database, &Filter::default().with("source", source).unwrap(), Scope::Sources(source));
}

fn holds(database: &Database, word: &str) -> bool {
    memchr::memmem::find(&fs::read(database.path()).unwrap(), word.as_bytes()).is_some()
}

#[test]
fn a_correction_goes_with_its_source_and_the_edits_stay() {
    let text = |tags: &str, moves: &str| format!("[White \"Halvenius, Pia\"]\n[Round \"3\"]\n{tags}\n{moves}\n");
    let game = |tags, moves| Game::from_pgn(&text(tags, moves), &()).unwrap();
    let (mut scratch, corrected) = (Scratch::new(), "1. e4 {Quillwort.} e5 {Good.} 2. Nf3 1-0");
    for source in ["a", "b"] {
        scratch.import_text(&text("", "1. e4 {Quillwort.} e5 {Zyxwell.} *"), Some(source));
    }
    assert_eq!(scratch.import_text(&text("[ECO \"C40\"]\n", corrected), Some("a")).updated, 1);
    let edited = game("[ECO \"C40\"]\n[Site \"Hall\"]\n", "1. e4 {Mine.} e5 {Good.} 2. Nf3 1-0");
    let plan = replacing(&scratch, 1, &edited);
    scratch.apply(plan, &()).unwrap();
    assert!(!holds(&scratch, "Quillwort") && holds(&scratch, "Zyxwell"));

    take_back(&mut scratch, "a");
    assert_eq!(stored(&scratch), [(1, game("[Site \"Hall\"]\n", "1. e4 {Mine.} e5 {Zyxwell.} *"))]);
    // The edits are still known for edits when the other source has a correction.
    assert_eq!(scratch.import_text(&text("", "1. e4 {Quillwort.} e5 {Sound.} 2. d4 *"), Some("b")).updated, 1);
    assert_eq!(stored(&scratch), [(1, game("[Site \"Hall\"]\n", "1. e4 {Mine.} e5 {Sound.} 2. d4 *"))]);
    (0..2).for_each(|_| drop(scratch.undo(&()).unwrap()));
    assert_eq!(stored(&scratch), [(1, edited.clone())]);

    take_back(&mut scratch, "b");
    assert_eq!((stored(&scratch), holds(&scratch, "Zyxwell")), (vec![(1, edited)], false));
    scratch.assert_sound();
}

/// One game in several sources.
#[derive(Clone, Default)]
struct State {
    /// The number of the version that each source has. A later one has more moves.
    versions: BTreeMap<&'static str, usize>,
    /// The number in the tag and the comment that were last put in here.
    edit: Option<usize>,
}

fn version(whole: &Game, number: usize, edit: Option<usize>) -> Game {
    let mut game = whole.clone();
    game.mainline.moves.truncate(2 + number);
    game.mainline.annotate(1, Note::Comment(format!("Version {number}.")));
    game.tags.set("Annotator", &format!("Version {number}"));
    if let Some(edit) = edit {
        game.mainline.annotate(2, Note::Comment(format!("Edit {edit}.")));
        game.tags.set("Remark", &format!("Edit {edit}"));
    }
    game
}

#[test]
fn a_game_is_the_latest_version_that_any_source_has() {
    const STEPS: usize = 60;
    let long =
        random_games(36, 100).into_iter().filter(|game| game.start.is_start() && game.mainline.moves.len() > STEPS + 2);
    let games: Vec<_> = long.take(3).collect();
    assert_eq!(games.len(), 3);
    for (seed, game) in (0..).zip(games) {
        let mut whole = Game::from_pgn("[White \"Halvenius, Pia\"] [Round \"3\"] *", &()).unwrap();
        whole.mainline.moves = game.mainline.moves;
        let (mut scratch, mut rng) = (Scratch::new(), fastrand::Rng::with_seed(seed));
        let (mut state, mut earlier) = (State::default(), Vec::new());
        for step in 0..STEPS {
            let (source, before) = (rng.choice(SOURCES).unwrap(), state.clone());
            let (own, latest) = (state.versions.get(source).copied(), state.versions.values().max().copied());
            let others = state.versions.values().copied().filter(|&number| Some(number) != own);
            let of_another = rng.choice(others.collect::<Vec<_>>());
            match (rng.u32(..8), own, latest) {
                (0, Some(_), _) => {
                    take_back(&mut scratch, source);
                    state.versions.remove(source);
                    state.edit.take_if(|_| state.versions.is_empty());
                }
                (1, _, Some(latest)) => {
                    let plan = replacing(&scratch, stored(&scratch)[0].0, &version(&whole, latest, Some(step)));
                    scratch.apply(plan, &()).unwrap();
                    state.edit = Some(step);
                }
                (2, ..) if !earlier.is_empty() => {
                    scratch.undo(&()).unwrap();
                    state = earlier.pop().unwrap();
                }
                (choice, ..) => {
                    let number = of_another.filter(|_| own.is_none() || choice < 5).unwrap_or(step);
                    scratch.import_text(&to_pgn(&[version(&whole, number, None)]), Some(source));
                    state.versions.insert(source, number);
                }
            }
            if scratch.history().unwrap().len() > earlier.len() {
                earlier.push(before);
            }
            let expected = state.versions.values().max().map(|&latest| version(&whole, latest, state.edit));
            let (ids, games): (Vec<_>, Vec<_>) = stored(&scratch).into_iter().unzip();
            assert_eq!(games, Vec::from_iter(expected), "seed {seed}, step {step}");
            for id in ids {
                let are_same = state.versions.values().min() == state.versions.values().max();
                assert_eq!(scratch.has_earlier_versions(id).unwrap(), !are_same, "seed {seed}, step {step}");
                assert_eq!(scratch.is_edited(id).unwrap(), state.edit.is_some(), "seed {seed}, step {step}");
            }
        }
        scratch.assert_sound();
    }
}
