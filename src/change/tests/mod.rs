mod corrections;
mod model;

use std::fs;

use crate::curate::{self, Scope};
use crate::query::{Filter, Selection};
use crate::store::{Database, Id, Plan, Revision};
use crate::testing::{Scratch, random_games, to_pgn};
use crate::{Error, Game};

fn stored(database: &Database) -> Vec<(Id, Game)> {
    let ids = Selection::new(database, &Filter::default(), &()).unwrap().ids().unwrap();
    ids.into_iter().map(|id| (id, database.game_at(id).unwrap())).collect()
}

fn with_ids(ids: &[Id]) -> Filter {
    Filter::default().with("id", &ids.iter().map(Id::to_string).collect::<Vec<_>>().join(",")).unwrap()
}

fn delete(database: &mut Database, filter: &Filter, scope: Scope) {
    let plan = curate::delete(&Selection::new(database, filter, &()).unwrap(), scope, "").unwrap().0;
    database.apply(plan, &()).unwrap();
}

fn replacing(database: &Database, id: Id, game: &Game) -> Plan {
    let mut plan = Plan::new(database, "edit", "").unwrap();
    plan.replace(id.into(), Revision::of(&database.game_at(id).unwrap()), game).unwrap();
    plan
}

#[test]
fn a_patch_gives_the_bytes_of_a_rebuild_as_keys_become_common_and_rare() {
    let games = random_games(30, 700);
    let mut scratch = Scratch::with_games(&games, 1000);
    scratch.tuning.patch_cost = 1;
    let mut plan = Plan::new(&scratch, "edit", "").unwrap();
    (1..=14).for_each(|id| plan.replace(id.into(), Revision::of(&games[id as usize - 1]), &games[99]).unwrap());
    scratch.apply(plan, &()).unwrap();
    let (segments, reaching) = (scratch.segment_ids(), Filter::default().with_position(games[99].end()));
    let copies = scratch.count(&reaching).unwrap();
    for id in [15, 16] {
        let plan = replacing(&scratch, id, &games[99]);
        scratch.apply(plan, &()).unwrap();
        scratch.assert_sound();
    }
    assert_eq!(scratch.count(&reaching).unwrap(), copies + 2);
    delete(&mut scratch, &with_ids(&[1, 2, 3, 700]), Scope::Games);
    scratch.assert_sound();
    assert_eq!((scratch.count(&reaching).unwrap(), scratch.segment_ids()), (copies - 1, segments));
}

#[test]
fn a_plan_is_refused_if_what_it_read_has_changed() {
    let games = random_games(31, 5);
    let mut scratch = Scratch::with_games(&games, 100);
    let [first, rival, other] = [(1, 2), (1, 3), (2, 4)].map(|(id, place)| replacing(&scratch, id, &games[place]));
    let deletion =
        curate::delete(&Selection::new(&scratch, &with_ids(&[5]), &()).unwrap(), Scope::Games, "").unwrap().0;
    scratch.apply(first, &()).unwrap();
    assert!(matches!(scratch.apply(rival, &()), Err(Error::Changed { game: Some(id) }) if id.0 == 1));
    assert!(matches!(scratch.apply(deletion, &()), Err(Error::Changed { game: None })));
    scratch.apply(other, &()).unwrap();
    let expected = [2, 4, 2, 3, 4].map(|place| games[place].clone());
    assert_eq!(stored(&scratch), (1..).zip(expected).collect::<Vec<_>>());
}

#[test]
fn a_change_that_is_continued_is_undone_as_one() {
    let games = random_games(32, 3);
    let mut scratch = Scratch::with_games(&games, 100);
    let (before, plan) = (stored(&scratch), replacing(&scratch, 1, &games[2]));
    let change = scratch.apply(plan, &()).unwrap().change;
    let mut plan = replacing(&scratch, 2, &games[2]);
    plan.continue_change(change);
    scratch.apply(plan, &()).unwrap();
    assert_eq!(scratch.history().unwrap().iter().map(|change| change.changed).collect::<Vec<_>>(), [2]);
    scratch.undo(&()).unwrap();
    assert_eq!((stored(&scratch), scratch.undo(&()).unwrap()), (before, None));
}

/// A change commits the undo file and then the database, and an undo the other way round.
#[test]
fn a_kill_between_the_two_files_leaves_a_whole_state_with_its_history() {
    let (games, mut scratch) = (random_games(33, 4), Scratch::new());
    scratch.import_text(&to_pgn(&games), Some("club"));
    let (before, copy) = (stored(&scratch), scratch.folder.path().join("copy.db"));
    fs::copy(scratch.path(), &copy).unwrap();
    delete(&mut scratch, &with_ids(&[2]), Scope::Games);
    let mut killed = Database::open(&copy).unwrap();
    fs::copy(scratch.undo_path(), killed.undo_path()).unwrap();

    let commands =
        |database: &Database| Vec::from_iter(database.history().unwrap().into_iter().map(|change| change.command));
    assert_eq!((stored(&killed), commands(&killed)), (before.clone(), vec!["import".to_owned()]));
    let plan = replacing(&killed, 1, &games[3]);
    killed.apply(plan, &()).unwrap();
    assert_eq!(commands(&killed), ["edit", "import"]);
    killed.undo(&()).unwrap();
    assert_eq!(stored(&killed), before);
}

#[test]
fn losing_the_undo_file_loses_only_the_history() {
    let games = random_games(34, 4);
    let mut scratch = Scratch::with_games(&games, 100);
    delete(&mut scratch, &with_ids(&[2]), Scope::Games);
    scratch.lock(&()).unwrap().forget_history().unwrap();
    assert_eq!((scratch.history().unwrap(), scratch.undo(&()).unwrap()), (vec![], None));
    delete(&mut scratch, &with_ids(&[3]), Scope::Games);
    scratch.undo(&()).unwrap();
    assert_eq!(stored(&scratch).iter().map(|(id, _)| *id).collect::<Vec<_>>(), [1, 3, 4]);

    fs::write(scratch.undo_path(), "someone else's notes ".repeat(100)).unwrap();
    let plan = replacing(&scratch, 1, &games[3]);
    assert!(scratch.apply(plan, &()).unwrap_err().to_string().contains("test.db-undo"));
    assert!(fs::read_to_string(scratch.undo_path()).unwrap().starts_with("someone"));
}

#[test]
fn nothing_of_a_deleted_or_replaced_game_stays_in_the_file() {
    let mut games = random_games(35, 600);
    for (number, game) in games.iter_mut().enumerate() {
        game.tags.set("White", &format!("Zyxwell{number}x"));
        game.tags.set("Site", &format!("https://example.org/link{number}x"));
        game.mainline.annotate(0, crate::Note::Comment(format!("quillwort{number}x ").repeat(number % 40 + 1)));
    }
    let (mut scratch, mut gone) = (Scratch::with_games(&games, 1000), Vec::from_iter(0..600));
    fastrand::Rng::with_seed(35).shuffle(&mut gone[1..]);
    scratch.tuning.patch_cost = 1;
    for numbers in gone[..300].chunks(10) {
        let plan = replacing(&scratch, numbers[0] + 1, &games[gone[599] as usize]);
        scratch.apply(plan, &()).unwrap();
        delete(
            &mut scratch,
            &with_ids(&numbers[1..].iter().map(|number| number + 1).collect::<Vec<_>>()),
            Scope::Games,
        );
    }
    let bytes = fs::read(scratch.path()).unwrap();
    let holds = |word: String| memchr::memmem::find(&bytes, word.as_bytes()).map(|_| word);
    let words = |number: &u64| ["Zyxwell", "link", "quillwort"].map(|word| format!("{word}{number}x"));
    assert_eq!(gone[..300].iter().flat_map(words).filter_map(holds).collect::<Vec<_>>(), [""; 0]);
    assert_eq!(words(&gone[300]).into_iter().filter_map(holds).count(), 3);
}
