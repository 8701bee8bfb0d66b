use std::fs;

use super::bytes::Cursor;
use super::codec::moves;
use super::*;
use crate::notation::pgn::tests::read_one;
use crate::testing::{Scratch, random_games, to_pgn};
use crate::{Filter, Game, Move, Position, SearchOptions, Variant, WriteOptions};

fn exported(database: &Database) -> Result<String> {
    let mut out = Vec::new();
    database.export(&Filter::default(), &WriteOptions::default(), &mut out, &())?;
    Ok(String::from_utf8(out).unwrap())
}

const ANNOTATED: &str = r#"[Event "A \"quoted\" event"]
[WhiteElo "02700"]
[BlackElo "2650"]
[Annotator "One"]
[Annotator "Two"]
[Event "A second Event tag"]
[Own_Tag "ünï"]
[FEN "r3k3/1P6/8/8/3pP3/8/8/4K2R b Kq e3 0 40"]

{Before.} 40... dxe3 $1 $14 {[%eval -0.5] [%clk 0:01:02.3]} (40... Rd8 $4 41. O-O ({Or} 41. -- d3))
41. bxa8=N {Two

paragraphs} {[%clk 1:00:00]} *"#;

#[test]
fn games_come_back_as_they_went_in() {
    let mut games = random_games(1, 200);
    games.push(read_one(ANNOTATED));
    assert!(games[200].mainline.notes.iter().any(|(_, note)| matches!(note, crate::Note::Variation(_))));
    let games: Vec<_> = games.iter().map(|game| read_one(&to_pgn(std::slice::from_ref(game)))).collect();
    let scratch = Scratch::with_games(&games, 64);
    for (id, game) in (1..).zip(&games) {
        assert_eq!(&scratch.game_at(id).unwrap(), game);
    }
    assert!(matches!(scratch.game_at(202), Err(Error::NoSuchGame(crate::GameId(202)))));
    assert!(matches!(scratch.game_at(u64::MAX), Err(Error::NoSuchGame(_))));
    scratch.assert_sound();
}

#[test]
fn move_bytes_are_pinned() {
    let game = read_one("1. e4 Nf6 2. Bc4 Nxe4 3. Qh5 Rg8 4. Nf3 -- 5. O-O *");
    let mut blob = Vec::new();
    game.positions()
        .zip(game.mainline.moves())
        .for_each(|(position, &m)| moves::put_moves(&mut blob, &[crate::rules::LoggedMove::new(&position, m)]));
    assert_eq!(blob, [35, 77, 106, 69, 173, 134, 75, 255, 0, 0, 253]);
}

#[test]
fn a_move_byte_never_decodes_to_an_illegal_move() {
    for position in random_games(2, 12).iter().flat_map(Game::positions) {
        let decoded = (0..=u8::MAX).filter_map(|code| moves::get_move(&mut Cursor(&[code]), &position));
        assert!(decoded.into_iter().all(|m: Move| position.is_legal(m)), "{}", position.to_fen());
    }
}

#[test]
fn many_small_imports_leave_few_segments() {
    let (games, mut scratch) = (random_games(3, 120), Scratch::new());
    for game in &games {
        scratch.import_text(&to_pgn(std::slice::from_ref(game)), None);
        assert!(scratch.segments().unwrap().len() <= 5);
    }
    assert_eq!(exported(&scratch).unwrap(), to_pgn(&games));
    scratch.assert_sound();
}

#[test]
fn supplies_on_disk_answer_as_those_in_memory() {
    let scratch = Scratch::with_games(&random_games(4, 3), 100);
    let mut writer = Writer::new(&scratch, DEFAULT_MEMORY, &()).unwrap();
    let source = writer.source(Some("feed")).unwrap();
    for (fingerprint, game) in [(7, 0), (u64::MAX, 3), (7, 1), (9, 2)] {
        writer.add_supply(source, Supply { fingerprint, game }).unwrap();
    }
    writer.commit().unwrap();
    for max_bytes in [0, 1 << 20] {
        let (mut seen, mut unmet) = (scratch.seen_fingerprints(Some(source), max_bytes).unwrap(), Vec::new());
        assert_eq!(matches!(seen, SeenFingerprints::OnDisk(_)), max_bytes == 0);
        assert_eq!(
            [7, 8, 7, 7, u64::MAX].map(|print| seen.take(print).unwrap()),
            [Some(1), None, Some(0), None, Some(3)]
        );
        seen.each_unmet(|supply| {
            unmet.push(supply.game);
            Ok(())
        })
        .unwrap();
        assert_eq!(unmet, [2]);
        let supplied = writer.supplied_games(None, max_bytes).unwrap();
        assert_eq!(
            [7, 8, u64::MAX].map(|print| supplied.get(print).unwrap()),
            [Some((source, 1)), None, Some((source, 3))]
        );
    }
}

/// The answers to queries that between them read every table.
fn answers(database: &Database, positions: &[Position]) -> Vec<Result<String>> {
    let strong = Filter::default().with("min-elo", "2500").unwrap().with("since", "1930").unwrap();
    let mut answers = vec![exported(database)];
    for filter in
        positions.iter().flat_map(|&position| [Filter::default(), strong.clone()].map(|f| f.with_position(position)))
    {
        answers.push(database.explore(&filter).map(|found| format!("{found:?}")));
        answers.push(database.search(&filter, &SearchOptions::default()).map(|hits| format!("{hits:?}")));
    }
    answers
}

#[test]
fn damage_gives_an_error_or_the_right_answer_and_check_finds_it() {
    let mut games = random_games(5, 60);
    games.push(read_one("[ECO \"C20\"]\n1. e4 {A note} (1. d4) *"));
    let mut scratch = Scratch::new();
    scratch.import_text(&to_pgn(&games), None);
    let positions = [Position::start(Variant::Chess), games[3].end()];
    let right: Vec<_> = answers(&scratch, &positions).into_iter().map(Result::unwrap).collect();
    let mut rng = fastrand::Rng::with_seed(5);
    let blobs = [
        ("index_blocks", "data"),
        ("common_positions", "totals"),
        ("common_positions", "games"),
        ("header_columns", "data"),
        ("supplies", "data"),
        ("game_rows", "moves"),
        ("game_rows", "tags"),
        ("game_rows", "notes"),
    ];
    for (round, (table, column)) in blobs.into_iter().cycle().take(3 * blobs.len()).enumerate() {
        let copy = scratch.folder.path().join(format!("{round}.db"));
        fs::copy(scratch.path(), &copy).unwrap();
        let mut database = Database::open(&copy).unwrap();
        let sql = format!("SELECT id, {column} FROM {table} WHERE length({column}) > 0");
        let (id, mut blob): (i64, Vec<u8>) =
            rng.choice(database.select(&sql, [], |row| Ok((row.get(0)?, row.get(1)?))).unwrap()).unwrap();
        let place = rng.usize(..blob.len());
        match round / blobs.len() {
            0 => blob[place] ^= 1 << rng.u32(..8),
            1 => blob.truncate(place),
            _ => blob.iter_mut().for_each(|byte| *byte = !*byte),
        }
        database.execute(&format!("UPDATE {table} SET {column} = ? WHERE id = ?"), (blob, id)).unwrap();

        for (answer, right) in answers(&database, &positions).into_iter().zip(&right) {
            assert!(
                matches!(&answer, Err(Error::Damaged(_))) || answer.as_ref().ok() == Some(right),
                "{table}.{column}: {answer:?}"
            );
        }
        assert!(!database.check(&()).unwrap().faults.is_empty(), "{table}.{column}");
        database.rebuild(&()).unwrap();
        assert_eq!(database.check(&()).unwrap().faults, [""; 0]);
        if table == "game_rows" {
            assert_eq!((database.count(&Filter::default()).unwrap(), database.info().unwrap().rejects), (60, 1));
        } else {
            assert_eq!(answers(&database, &positions).into_iter().map(Result::unwrap).collect::<Vec<_>>(), right);
        }
    }
}

#[test]
fn a_lost_segment_is_an_error_and_not_a_short_count() {
    let mut scratch = Scratch::with_games(&random_games(6, 40), 20);
    scratch.execute("DELETE FROM segments WHERE first_game = 1", []).unwrap();
    assert!(matches!(scratch.count(&Filter::default()), Err(Error::Damaged(_))));
    scratch.rebuild(&()).unwrap();
    assert_eq!(scratch.count(&Filter::default()).unwrap(), 40);
}

#[test]
fn a_full_disk_keeps_what_was_there_and_the_import_resumes() {
    let (games, mut scratch) = (random_games(7, 900), Scratch::new());
    scratch.import_text(&to_pgn(&games[..10]), None);
    let file = scratch.folder.path().join("more.pgn");
    fs::write(&file, to_pgn(&games[10..])).unwrap();
    scratch.connection().execute_batch("PRAGMA max_page_count = 40").unwrap();
    let error = scratch.import([&file], &Default::default(), &()).unwrap_err();
    assert!(error.to_string().contains("disk full"), "{error}");
    assert_eq!(exported(&scratch).unwrap(), to_pgn(&games[..10]));
    scratch.assert_sound();

    scratch.connection().execute_batch("PRAGMA max_page_count = 100000").unwrap();
    scratch.import([&file], &Default::default(), &()).unwrap();
    assert_eq!(exported(&scratch).unwrap(), to_pgn(&games));
}

#[test]
fn readers_see_the_last_commit_while_a_writer_works() {
    let games = random_games(8, 30);
    let scratch = Scratch::with_games(&games[..10], 100);
    let reader = Database::open(scratch.path()).unwrap();
    let mut writer = Writer::new(&scratch, DEFAULT_MEMORY, &()).unwrap();
    let mut preparer = Prepared::builder();
    games[10..].iter().for_each(|game| preparer.add(game));
    writer.add_games(1, preparer.finish()).unwrap();
    assert_eq!(reader.count(&Filter::default()).unwrap(), 10);
    let paused = reader.snapshot().unwrap();
    assert_eq!(reader.count(&Filter::default()).unwrap(), 10);
    writer.finish().unwrap();
    assert_eq!(reader.count(&Filter::default()).unwrap(), 10);
    drop(paused);
    assert_eq!(reader.count(&Filter::default()).unwrap(), 30);
}

#[test]
fn a_read_only_database_answers_and_refuses_writers() {
    let scratch = Scratch::with_games(&random_games(9, 5), 100);
    // File permissions mean nothing to root.
    let mut database = Database::open_read_only(scratch.path(), &()).unwrap();
    assert_eq!(database.count(&Filter::default()).unwrap(), 5);
    database.check(&()).unwrap();
    let error = database.import(["fixtures/classics.pgn"], &Default::default(), &()).unwrap_err();
    assert!(error.to_string().contains("read-only"), "{error}");
}

#[test]
fn foreign_and_newer_files_are_refused_untouched() {
    let scratch = Scratch::new();
    let path = |name| scratch.folder.path().join(name);
    scratch.connection().execute_batch("PRAGMA user_version = 99").unwrap();
    Connection::open(path("other.db")).unwrap().execute_batch("PRAGMA journal_mode = WAL; CREATE TABLE t (x)").unwrap();
    fs::write(path("text.db"), "1. e4 e5 *\n".repeat(100)).unwrap();
    fs::write(path("byte.db"), "x").unwrap();
    for (name, message) in [
        ("test.db", "format 99"),
        ("other.db", "not a tabiya"),
        ("text.db", "not a tabiya"),
        ("byte.db", "not a tabiya"),
    ] {
        let before = fs::read(path(name)).unwrap();
        let error = Database::open_or_create(path(name)).unwrap_err();
        assert!(error.to_string().contains(message), "{name}: {error}");
        assert_eq!(fs::read(path(name)).unwrap(), before, "{name}");
    }
    assert_eq!(fs::read_dir(scratch.folder.path()).unwrap().count(), 4);
    assert_eq!(["test.db", "other.db", "text.db"].map(|name| Database::is_database(path(name))), [true, false, false]);
}

#[test]
fn a_damaged_name_is_an_error_and_its_moves_are_saved() {
    let mut scratch = Scratch::with_games(&[read_one("[White \"Anderssen\"]\n1. e4 e5 *"), read_one("1. d4 *")], 100);
    scratch
        .connection()
        .execute_batch(
            "UPDATE players SET name = 'Andersson' WHERE id = 1; UPDATE openings SET name = 'x' WHERE id = 2",
        )
        .unwrap();
    let count = |scratch: &Scratch, name, value| scratch.count(&Filter::default().with(name, value).unwrap());
    assert!(matches!(
        (count(&scratch, "player", "Anderssen"), count(&scratch, "opening", "Queen's")),
        (Err(Error::Damaged(_)), Err(Error::Damaged(_)))
    ));
    scratch.rebuild(&()).unwrap();
    scratch.assert_sound();
    assert_eq!(count(&scratch, "opening", "Queen's").unwrap(), 1);
    let texts: Vec<_> = scratch.rejects().map(|reject| reject.unwrap().text).collect();
    assert!(matches!(&texts[..], [text] if text.contains("Andersson") && text.contains("1. e4 e5 *")), "{texts:?}");
}

#[test]
fn format_1_has_its_view_and_its_evaluations() {
    let scratch = Scratch::new();
    let database = Database::open(format_1(&scratch)).unwrap();
    let texts = |sql| database.select(sql, [], |row| row.get::<_, String>(0)).unwrap();
    assert_eq!(
        texts("SELECT concat_ws('|', date, year, site) FROM games WHERE id BETWEEN 21 AND 24"),
        ["1999.12.??|1999|Zürich SUI", "2021.03.04|2021|https://example.org/game/2", "01/02/2024|?", "????.??.??|?"]
    );
    let before_mate = Position::start(Variant::Chess).after_moves("f3 e5 g4").unwrap();
    let found = texts("SELECT search FROM evaluations").into_iter();
    let lines = found.filter_map(|search| database.evaluation(&before_mate, &search).unwrap()).flatten();
    assert_eq!(lines.map(|(_, _, moves)| before_mate.san(moves[0])).collect::<Vec<_>>(), ["Qh4#"]);
}

#[test]
fn the_view_prints_dates_as_the_tags_have_them() {
    let dates = ["2000.10.20", "0950.??.??", "1900.01.??", "????.??.??", "????.05.06", "2000.00.00", "c. 1620"];
    let games = dates.map(|date| read_one(&format!("[Date \"{date}\"]\n1. e4 *")));
    let scratch = Scratch::with_games(&games, 100);
    let printed = scratch.select("SELECT date FROM games", [], |row| row.get::<_, String>(0)).unwrap();
    assert_eq!(printed, games.each_ref().map(|game| game.tags.get("Date").unwrap()));
    assert_eq!(exported(&scratch).unwrap(), to_pgn(&games));
}

#[test]
fn damage_to_the_site_of_an_event_names_the_event() {
    let mut scratch = Scratch::with_games(&[read_one("[Event \"Open\"]\n[Site \"Bath\"]\n1. e4 *")], 100);
    scratch.execute("UPDATE events SET site = 'Both'", []).unwrap();
    assert!(scratch.check(&()).unwrap().faults.iter().any(|fault| fault.contains("Open Both")));
    scratch.rebuild(&()).unwrap();
    assert_eq!(scratch.rejects().map(|reject| reject.unwrap().topic).collect::<Vec<_>>(), [crate::Topic::Damage]);
}

fn format_1(scratch: &Scratch) -> PathBuf {
    let copy = scratch.folder.path().join("old.db");
    fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/format-1/games.db"), &copy).unwrap();
    copy
}

#[test]
fn format_1_answers_without_being_changed_where_it_may_not_be() {
    let scratch = Scratch::new();
    let path = format_1(&scratch);
    let (before, database) = (fs::read(&path).unwrap(), Database::open_read_only(&path, &()).unwrap());
    assert_eq!(exported(&database).unwrap(), include_str!("../../fixtures/format-1/exported.pgn"));
    assert_eq!((fs::read(&path).unwrap(), database.path()), (before, &*path));
}

#[test]
fn the_migration_gives_the_schema_of_a_new_database_and_finds_the_games_of_the_fingerprints() {
    let scratch = Scratch::new();
    let migrated = Database::open(format_1(&scratch)).unwrap();
    let schema = |database: &Database| {
        let sql =
            "SELECT s.name || ' ' || coalesce(group_concat(concat_ws(' ', c.name, c.type, c.\"notnull\", c.pk)), '')
            || iif(s.type = 'table', '', coalesce(s.sql, '')) FROM sqlite_schema s
            LEFT JOIN pragma_table_info(s.name) c GROUP BY s.name ORDER BY 1";
        database.select(sql, [], |row| row.get::<_, String>(0)).unwrap()
    };
    assert_eq!(schema(&migrated), schema(&scratch));
    let games = |row| migrated.supplies(row).unwrap().1.iter().map(|supply| supply.game).collect::<Vec<_>>();
    assert_eq!(games(1), Vec::from_iter(1..=20));
    assert_eq!(games(2).into_iter().filter(|&game| game > 0).collect::<Vec<_>>(), Vec::from_iter(21..=26));
}

#[test]
fn the_migration_takes_notes_for_edits_unless_they_are_clocks_and_evaluations() {
    let scratch = Scratch::new();
    let migrated = Database::open(format_1(&scratch)).unwrap();
    assert_eq!([21, 22, 23].map(|id| migrated.is_edited(id).unwrap()), [true, false, false]);
}

#[test]
fn damage_to_versions_and_hashes_is_found_and_repaired() {
    for damage in [
        "UPDATE earlier_versions SET data = substr(data, 2)",
        "UPDATE edited_games SET supplied = substr(supplied, 2) WHERE id = 1",
        "UPDATE players SET folded_hash = 1 WHERE id = 1",
    ] {
        let scratch = Scratch::new();
        let copy = scratch.folder.path().join("copy.db");
        fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/format-2/games.db"), &copy).unwrap();
        let mut database = Database::open(copy).unwrap();
        let before = exported(&database).unwrap();
        database.execute(damage, []).unwrap();
        assert_eq!(database.check(&()).unwrap().faults.len(), 1, "{damage}");
        database.rebuild(&()).unwrap();
        assert_eq!((database.check(&()).unwrap().faults.len(), exported(&database).unwrap()), (0, before));
    }
}

#[test]
fn an_exact_name_is_found_though_it_ends_in_an_invisible_space() {
    let names = ["Tal, Mikhail", "Tal, Mikhail\u{200b}"];
    let scratch = Scratch::with_games(&names.map(|name| read_one(&format!("[White \"{name}\"]\n1. e4 *"))), 100);
    for name in names {
        let filter = crate::Filter::default().with("player", &format!("={name}")).unwrap();
        assert_eq!(scratch.count(&filter).unwrap(), 1, "{name:?}");
    }
}

#[test]
fn an_index_of_another_version_is_rebuilt_with_the_openings() {
    let scratch = Scratch::with_games(&[read_one("1. e4 c5 *"), read_one("1. d4 *")], 100);
    let outdated = format!(
        "UPDATE counters SET index_version = 0; DELETE FROM index_blocks;
        UPDATE openings SET name = 'Old Sicilian', checksum = {} WHERE id = 1",
        names::checksum(&["B20", "Old Sicilian"])
    );
    scratch.connection().execute_batch(&outdated).unwrap();
    let database = Database::open(scratch.path()).unwrap();
    assert_eq!(database.check(&()).unwrap().faults, [""; 0]);
    let opening = database.select_one::<String>("SELECT opening FROM games WHERE id = 1", []).unwrap();
    assert_eq!(opening.as_deref(), Some("Sicilian Defense"));
}

#[test]
fn check_finds_damage_to_a_source_an_opening_an_alias_and_a_reject() {
    for damage in [
        "UPDATE game_rows SET source = 2 WHERE id = 1",
        "UPDATE game_rows SET opening = 2 WHERE id = 1",
        "UPDATE aliases SET name = 'Nowak'",
        "UPDATE rejects SET text = text || 'x'",
    ] {
        let scratch = Scratch::new();
        let mut database = Database::open(format_1(&scratch)).unwrap();
        database.execute(damage, []).unwrap();
        assert_eq!(database.check(&()).unwrap().faults.len(), 1, "{damage}");
        database.rebuild(&()).unwrap();
        assert_eq!(database.check(&()).unwrap().faults, [""; 0], "{damage}");
    }
}
