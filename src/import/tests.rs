use std::fs;

use crate::curate::{self, Scope};
use crate::query::Selection;
use crate::testing::{Scratch, random_games, to_pgn};
use crate::{Filter, Game, ImportOptions, Imported, Plan, Revision};

fn game(round: u32, moves: &str) -> String {
    format!("[White \"Halvenius, Pia\"]\n[Black \"Okonvale, Ndidi\"]\n[Round \"{round}\"]\n\n{moves}\n\n")
}

fn count(scratch: &Scratch, name: &str, value: &str) -> u64 {
    scratch.count(&Filter::default().with(name, value).unwrap()).unwrap()
}

fn delete(scratch: &mut Scratch, name: &str, value: &str, scope: Scope) -> curate::Deleted {
    let filter = Filter::default().with(name, value).unwrap();
    let (plan, deleted) = curate::delete(&Selection::new(scratch, &filter, &()).unwrap(), scope, "").unwrap();
    scratch.apply(plan, &()).unwrap();
    deleted
}

#[test]
fn a_source_supplies_each_game_as_often_as_it_holds_it_and_another_adds_only_the_new() {
    let (games, mut scratch) = (random_games(4, 6), Scratch::new());
    let mut import = |picks: &[usize], source| {
        let counts = scratch.import_text(&to_pgn(&picks.iter().map(|&i| games[i].clone()).collect::<Vec<_>>()), source);
        (counts.imported, counts.skipped)
    };
    assert_eq!(import(&[1, 2, 2], Some("feed")), (3, 0));
    assert_eq!(import(&[1, 2, 2], Some("feed")), (0, 3));
    assert_eq!(import(&[0, 1, 2, 2, 2, 3], Some("feed")), (3, 3));
    assert_eq!(import(&[1, 4, 0], Some("other")), (1, 2));
    assert_eq!(import(&[4, 5], None), (1, 1));
    assert_eq!(import(&[5], None), (0, 1));
    assert_eq!((count(&scratch, "source", "feed"), count(&scratch, "source", "other")), (6, 3));

    let deleted = delete(&mut scratch, "source", "feed", Scope::Sources("feed"));
    assert_eq!((deleted.removed, deleted.shared, deleted.left), (4, 2, 4));
    assert_eq!(count(&scratch, "source", "other"), 3);
    scratch.assert_sound();
}

#[test]
fn files_that_overlap_give_each_game_once_in_one_import() {
    let (games, mut scratch) = (random_games(5, 40), Scratch::new());
    let folder = scratch.folder.path().join("weeks");
    fs::create_dir(&folder).unwrap();
    // Enough files for both ways of looking a text up.
    (0..10).for_each(|week| {
        fs::write(folder.join(format!("{week}.pgn")), to_pgn(&games[3 * week..3 * week + 8])).unwrap()
    });
    let counts = scratch.import([&folder], &ImportOptions::default(), &()).unwrap();
    assert_eq!((counts.imported, counts.skipped), (35, 45));
    assert_eq!((1..=35).map(|id| scratch.game_at(id).unwrap()).collect::<Vec<_>>(), games[..35]);
    assert_eq!(scratch.import([&folder], &ImportOptions::default(), &()).unwrap().skipped, 80);
    assert_eq!(scratch.history().unwrap().len(), 1);
    scratch.assert_sound();
}

#[test]
fn a_deleted_game_stays_away_from_its_source_and_is_reported_so() {
    let mut scratch = Scratch::new();
    let (file, text) = (scratch.folder.path().join("club.pgn"), game(1, "1. e4 *") + &game(2, "1. d4 *"));
    fs::write(&file, &text).unwrap();
    scratch.import([&file], &ImportOptions::default(), &()).unwrap();
    delete(&mut scratch, "id", "1", Scope::Games);
    for _ in 0..2 {
        let counts = scratch.import([&file], &ImportOptions::default(), &()).unwrap();
        assert_eq!(counts, Imported { skipped: 2, deleted_earlier: 1, ..Imported::default() });
    }
    assert_eq!(scratch.import_text(&text, Some("saved")).imported, 1);
}

#[test]
fn a_game_finished_in_its_source_replaces_its_earlier_version_and_keeps_the_notes_added_here() {
    let mut scratch = Scratch::new();
    let live = game(1, "1. e4 {Early.} e5 *") + &game(2, "1. d4 d5 *");
    scratch.import_text(&live, Some("live"));
    let (mut plan, annotated) = (Plan::new(&scratch, "edit", "").unwrap(), game(2, "1. d4 {Mine.} d5 *"));
    plan.replace(2.into(), Revision::of(&scratch.game_at(2).unwrap()), &Game::from_pgn(&annotated, &()).unwrap())
        .unwrap();
    scratch.apply(plan, &()).unwrap();

    let finished = game(1, "1. e4 {Late.} e5 2. Nf3 1-0") + &game(2, "1. d4 d5 2. c4 0-1") + &game(3, "1. e4 e5 *");
    let counts = scratch.import_text(&finished, Some("live"));
    assert_eq!(counts, Imported { imported: 1, updated: 2, ..Imported::default() });
    let text = |scratch: &Scratch, id| scratch.game_at(id).unwrap().to_pgn(crate::Notation::San);
    assert!(text(&scratch, 1).contains("1. e4 {Late.} 1... e5 2. Nf3 1-0"), "{}", text(&scratch, 1));
    assert!(text(&scratch, 2).contains("1. d4 {Mine.} 1... d5 2. c4 0-1"));
    assert_eq!((scratch.import_text(&finished, Some("live")).skipped, count(&scratch, "source", "live")), (3, 3));
    scratch.assert_sound();

    scratch.undo(&()).unwrap();
    assert!(text(&scratch, 1).contains("Early.") && count(&scratch, "source", "live") == 2);
    assert_eq!(scratch.import_text(&live, Some("live")).skipped, 2);
}

#[test]
fn a_file_read_again_in_another_encoding_replaces_its_games() {
    let mut scratch = Scratch::new();
    let file = scratch.folder.path().join("czech.pgn");
    fs::write(&file, b"[White \"\xc8ech, Ilo\"]\n\n1. e4 *\n\n[White \"Orlwick, T\"]\n\n1. d4 *\n").unwrap();
    for (encoding, name, updated) in [("windows-1252", "Èech, Ilo", 0), ("windows-1250", "Čech, Ilo", 1)] {
        let mut options = ImportOptions::default();
        options.read.encoding = Some(encoding.to_owned());
        assert_eq!(scratch.import([&file], &options, &()).unwrap().updated, updated);
        assert_eq!((scratch.game_at(1).unwrap().tags.get("White"), scratch.info().unwrap().games), (Some(name), 2));
    }
}

#[test]
fn a_reject_stands_until_its_fixed_form_is_imported() {
    let (mut scratch, faulty) = (Scratch::new(), game(1, "1. e4 e5 2. Ke3 *"));
    assert_eq!(scratch.import_text(&faulty, Some("club")).rejected, 1);
    assert_eq!(
        scratch.import_text(&faulty, Some("club")),
        Imported { skipped: 1, set_aside_earlier: 1, ..Imported::default() }
    );
    scratch.import_text(&(game(2, "1. e4 e5 2. Ke2 *") + &game(1, "1. d4 d5 2. c4 *")), None);
    assert_eq!(scratch.rejects().count(), 1);

    let saved = scratch.rejects().next().unwrap().unwrap().to_pgn();
    scratch.import_text(&saved.replace("2. Ke3 *", "2. Ke2 *"), None);
    assert_eq!(scratch.rejects().count(), 0);
    assert_eq!(scratch.import_text(&faulty, Some("club")), Imported { skipped: 1, ..Imported::default() });
    scratch.undo(&()).unwrap();
    assert_eq!(scratch.rejects().count(), 1);
}

#[test]
fn duplicates_are_found_alike_among_few_new_games_and_among_many() {
    let mut games = random_games(6, 300);
    for (round, game) in games.iter_mut().enumerate() {
        game.tags.set("Round", &format!("{}", round + 1));
        game.tags.set("White", "Halvenius, Pia");
        game.tags.set("Black", "Okonvale, Ndidi");
    }
    games[0].mainline.moves.clear();
    games[0].tags.set("Result", "*");
    let (mut scratch, options) = (Scratch::new(), ImportOptions { skip_duplicates: true, ..Default::default() });
    scratch.import_text(&to_pgn(&games[..250]), None);
    games.iter_mut().for_each(|game| game.tags.set("Annotator", "Club"));
    for (picks, expected) in [(vec![0, 7, 99, 250], (1, 3)), ((200..300).collect(), (49, 51))] {
        let text = to_pgn(&picks.into_iter().map(|pick| games[pick].clone()).collect::<Vec<_>>());
        let counts = scratch.import([crate::testing::text_input(&text, None)], &options, &()).unwrap();
        assert_eq!((counts.imported, counts.skipped), expected);
    }
    scratch.assert_sound();
}

#[test]
fn a_fixed_reject_takes_its_place_in_each_source() {
    let mut scratch = Scratch::new();
    for source in ["club", "copy"] {
        assert_eq!(scratch.import_text(&game(1, "1. e4 e5 2. Ke3 *"), Some(source)).rejected, 1);
    }
    let mut plan = Plan::new(&scratch, "fix", "").unwrap();
    plan.fix_reject(2, &Game::from_pgn(&game(1, "1. d4 *"), &()).unwrap()).unwrap();
    scratch.apply(plan, &()).unwrap();
    assert_eq!((count(&scratch, "source", "club"), count(&scratch, "source", "copy")), (1, 1));
    assert_eq!(scratch.import_text(&game(1, "1. e4 e5 2. Ke3 *"), Some("club")).skipped, 1);
    assert_eq!(scratch.rejects().count(), 0);
    scratch.undo(&()).unwrap();
    assert_eq!((scratch.rejects().count(), scratch.game_count().unwrap()), (2, 0));
    scratch.assert_sound();
}

fn retag(scratch: &mut Scratch, ids: &str, tags: &[(&str, &str)]) {
    let changes: Vec<_> = tags.iter().map(|&(name, value)| curate::TagChange::Set(name.into(), value.into())).collect();
    let filter = Filter::default().with("id", ids).unwrap();
    let plan = curate::retag(&Selection::new(scratch, &filter, &()).unwrap(), &changes, "").unwrap().0;
    scratch.apply(plan, &()).unwrap();
}

#[test]
fn a_game_that_was_edited_here_is_still_known_for_its_later_version() {
    let mut scratch = Scratch::new();
    let at_club = |moves| format!("[Event \"Club\"]\n[Site \"Hall\"]\n{}", game(1, moves));
    scratch.import_text(&at_club("1. e4 e5 *"), Some("live"));
    retag(&mut scratch, "1", &[("Event", "Winter League"), ("Site", "Harrowmere")]);
    for (moves, plies) in [("1. e4 e5 2. Nf3 *", 3), ("1. e4 e5 2. Nf3 Nc6 1-0", 4)] {
        assert_eq!(scratch.import_text(&at_club(moves), Some("live")), Imported { updated: 1, ..Imported::default() });
        let stored = scratch.game_at(1).unwrap();
        assert_eq!((stored.tags.get("Event"), stored.mainline.moves.len()), (Some("Winter League"), plies));
    }
    scratch.assert_sound();
}

#[test]
fn databases_merge_without_doubling_and_pass_their_edits_on() {
    let (text, mut ours, mut theirs) = (to_pgn(&random_games(7, 12)), Scratch::new(), Scratch::new());
    ours.import_text(&text, Some("ours"));
    theirs.import_text(&text, Some("theirs"));
    let (path, options) = (theirs.path().to_owned(), ImportOptions::default());
    assert_eq!(ours.import([&path], &options, &()).unwrap(), Imported { skipped: 12, ..Imported::default() });
    for event in ["Winter League", "Spring Cup"] {
        retag(&mut theirs, "2-6", &[("Event", event), ("Site", event), ("Round", event)]);
        let counts = ours.import([&path], &options, &()).unwrap();
        assert_eq!(counts, Imported { skipped: 7, updated: 5, ..Imported::default() });
        assert_eq!((count(&ours, "event", event), ours.game_count().unwrap()), (5, 12));
    }
}

#[test]
fn a_database_passes_on_the_correction_of_a_game_with_two_sources() {
    let (mut ours, mut theirs) = (Scratch::new(), Scratch::new());
    let (path, options) = (theirs.path().to_owned(), ImportOptions::default());
    for source in ["live", "copy"] {
        theirs.import_text(&game(1, "1. e4 e5 *"), Some(source));
    }
    ours.import([&path], &options, &()).unwrap();
    theirs.import_text(&game(1, "1. e4 e5 2. Nf3 1-0"), Some("live"));
    assert_eq!(ours.import([&path], &options, &()).unwrap(), Imported { updated: 1, ..Imported::default() });
    assert_eq!(ours.game_at(1).unwrap(), theirs.game_at(1).unwrap());
}

#[test]
fn another_game_of_the_same_players_does_not_clear_a_reject() {
    let mut scratch = Scratch::new();
    let dated = |date: &str, moves: &str| format!("[Date \"{date}\"]\n{}", game(1, moves));
    scratch.import_text(&dated("2024.03.01", "1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Ba5 1-0"), None);
    for (date, ending, left) in
        [("2025.07.09", "1-0", 1), ("2024.03.01", "Nf6 5. O-O Be7 0-1", 1), ("2024.03.01", "1-0", 0)]
    {
        scratch.import_text(&dated(date, &format!("1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Ba4 {ending}")), None);
        assert_eq!(scratch.rejects().count(), left, "{date} {ending}");
    }
}
