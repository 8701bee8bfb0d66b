use std::io::Read;

use super::fuzzing::{self, Files, chessbase_files, read, scid_files};
use crate::formats::chessbase::archive::Archive;
use crate::formats::read::{Entry, Rejected};
use crate::{Game, Notation, ReadOptions, Topic};

const GAMES: &str = include_str!("../../../fixtures/native/games.pgn");
const CHESS960: &str = include_str!("../../../fixtures/native/chess960.pgn");

#[derive(Default)]
struct Found {
    games: Vec<Game>,
    fingerprints: Vec<u64>,
    rejects: Vec<Rejected>,
    warnings: Vec<String>,
    error: Option<String>,
}

fn found(files: Files) -> Found {
    found_with(files, &ReadOptions::default())
}

fn found_with(files: Files, options: &ReadOptions) -> Found {
    let (entries, outcome) = read(files, options);
    let mut found = Found { error: outcome.err().map(|error| error.to_string()), ..Found::default() };
    for (entry, fingerprint) in entries {
        match entry {
            Entry::Game(game) => {
                found.games.push(game);
                found.fingerprints.push(fingerprint);
            }
            Entry::Rejected(rejected) => found.rejects.push(rejected),
            Entry::Warning(warning) => found.warnings.push(warning.to_string()),
        }
    }
    found
}

/// A game's tags in order of name, and its movetext on one line.
fn content(game: &Game) -> (Vec<(&str, &str)>, String) {
    let mut tags: Vec<_> = game.tags().iter().collect();
    tags.sort_unstable();
    let text = game.to_pgn(Notation::San);
    (tags, text.split_once("\n\n").unwrap().1.split_whitespace().collect::<Vec<_>>().join(" "))
}

fn assert_same(games: &[Game], pgn: &str) {
    let texts = pgn.split("[Event ").skip(1).map(|text| format!("[Event {text}"));
    let read = |text: String| crate::notation::pgn::read_game(&text, false, &ReadOptions::default()).game.unwrap();
    let wanted: Vec<_> = texts.map(read).collect();
    assert_eq!(games.iter().map(content).collect::<Vec<_>>(), wanted.iter().map(content).collect::<Vec<_>>());
}

fn changed(mut files: Files, extension: &str, change: impl FnOnce(&mut Vec<u8>)) -> Files {
    change(&mut files.iter_mut().find(|(other, _)| *other == extension).unwrap().1);
    files
}

fn replace(bytes: &mut Vec<u8>, old: &[u8], new: &[u8]) {
    let at = memchr::memmem::find(bytes, old).unwrap();
    bytes.splice(at..at + old.len(), new.iter().copied());
}

/// The ChessBase fixture with other bytes in `.cbg` for one record, from 1. `change` gets those after the length.
fn with_moves(record: usize, change: impl FnOnce(&mut Vec<u8>)) -> Files {
    let mut files = chessbase_files();
    let [(_, index), (_, moves), ..] = &mut files[..] else { unreachable!() };
    let offset = &mut index[46 * record + 1..][..4];
    let old = &moves[super::bytes::big(offset) as usize..];
    let (flags, mut body) = (old[0], old[4..super::bytes::big(&old[1..4]) as usize].to_vec());
    change(&mut body);
    offset.copy_from_slice(&(moves.len() as u32).to_be_bytes());
    moves.extend((u32::from(flags) << 24 | (body.len() as u32 + 4)).to_be_bytes().into_iter().chain(body));
    files
}

#[test]
fn chessbase_gives_the_games_of_the_pgn_in_every_mode() {
    let Found { games, rejects, warnings, error, .. } = found(chessbase_files());
    assert_same(&games[..34], &[GAMES; 8].into_iter().chain([CHESS960; 2]).collect::<Vec<_>>().join("\n"));
    assert_eq!((games.len(), rejects.len(), error), (35, 0, None));
    assert_eq!(warnings, ["games.cbh: left out deleted games: 1; guiding texts: 1; training questions: 1"]);
}

#[test]
fn chessbase_annotations_become_comments_commands_and_tags() {
    let game = found(chessbase_files()).games.pop().unwrap();
    assert_eq!(
        content(&game).1,
        "1. f3 {[%eval -0.65,18] [%emt 0:02:05]} 1... e5 {[%eval -0.70,20] Tarn - Quill,N, Cup, Oslo, 2001, 1-0} \
         2. g4 {[%eval #-1,5] Better is 2.♘c3⩱} {Schön für Schwarz} {And now} 2... Qh4# {[%mdl 64]} 0-1"
    );
    assert_eq!(game.tags().get("WhiteClock"), Some("1:02:05"));
    assert_eq!(game.tags().get("TimeControl"), Some("40/5400+30:1800+30"));
}

#[test]
fn chessbase_results_by_forfeit_and_evaluations_of_lines_are_kept() {
    let third = |bytes: [u8; 2]| {
        let files = changed(chessbase_files(), "cbh", |index| index[3 * 46 + 27..][..2].copy_from_slice(&bytes));
        found(files).games.swap_remove(2)
    };
    assert!(content(&third([3, 19])).1.ends_with("Qh4# $19 *"));
    let tags = |game: Game| {
        ["Result", "OriginalResult", "Termination"].map(|name| game.tags().get(name).unwrap_or("").to_owned())
    };
    assert_eq!(tags(third([6, 0])), ["1-0", "", "forfeit"]);
    assert_eq!(tags(third([7, 0])), ["*", "0-0", "forfeit"]);
}

#[test]
fn chessbase_teams_come_from_the_optional_files() {
    let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
    let extension = [words(&[1, 8, 1, 0, 0, 0, 0, 0]), words(&[u32::MAX, 0])].concat();
    let team = [&[0; 9][..], b"Rooks\0", &[b'~'; 39], &[2, 0, 0, 0, 0, 0, 0, 0, 0, 108], &[0; 8]].concat();
    let teams = [words(&[1, 0, 1_234_567_890, 63, 0, 1, 0]), team].concat();
    let games = found([chessbase_files(), vec![("cbj", extension), ("cbe", teams)]].concat()).games;
    let teams = ["WhiteTeam", "BlackTeam", "BlackTeamCountry"];
    assert_eq!(teams.map(|name| games[0].tags().get(name)), [None, Some("Rooks II"), Some("NOR")]);
    assert_eq!(teams.map(|name| games[1].tags().get(name)), [None; 3]);
}

#[test]
fn a_short_chess960_block_gives_the_same_game() {
    let games = found(with_moves(35, |body| drop(body.drain(32..36)))).games;
    assert_same(&games[32..33], CHESS960);
}

#[test]
fn the_last_marker_may_be_missing_only_after_all_the_moves() {
    let whole = found(chessbase_files()).games;
    assert_eq!(found(with_moves(3, |body| body.truncate(4))).games, whole);
    let stray = found(with_moves(3, |body| body[4] ^= 1));
    assert_eq!(stray.games, whole);
    assert!(stray.warnings[0].ends_with("bytes that are no moves follow its 2 moves, and are skipped"));

    let Found { games, rejects, error, .. } = found(with_moves(3, |body| body.truncate(2)));
    assert_eq!((games.len(), rejects.len(), error), (34, 1, None));
    assert_eq!(rejects[0].diagnostic.to_string(), "games.cbh: record 3 (Tarn - Ødegård, Åse): its moves do not end");
    assert!(rejects[0].text.ends_with("1. f3 e5 {The rest of this game could not be decoded.} 0-1"));
}

#[test]
fn a_set_up_position_gets_the_right_to_castle_that_its_moves_use() {
    let granted = found(with_moves(2, |body| body[2] = 0));
    assert_eq!(granted.games, found(chessbase_files()).games);
    assert!(granted.warnings[0].contains("lacks the right to castle"));
}

#[test]
fn scid_gives_the_games_of_the_pgn() {
    for (files, warning) in scid_files().into_iter().zip([Some("games.si4: left out deleted games: 1"), None]) {
        let Found { games, rejects, warnings, error, .. } = found(files);
        assert_same(&games, GAMES);
        assert_eq!((rejects.len(), warnings.first().map(String::as_str), error), (0, warning, None));
    }
}

#[test]
fn scid_3_has_a_shorter_header_and_shorter_entries() {
    let [(_, new), (_, games), (_, names)] = <[_; 3]>::try_from(scid_files()[0].clone()).unwrap();
    let mut old = [&new[..8], &300_u16.to_be_bytes(), &new[10..128]].concat();
    new[182..].chunks(47).for_each(|entry| old.extend(entry[..6].iter().chain(&entry[7..])));
    assert_same(&found(vec![("si3", old), ("sg3", games), ("sn3", names)]).games, GAMES);
}

/// A Scid 5 database of one game of three plies, with these bytes.
fn scid_game(game: &[u8]) -> Found {
    let files = changed(scid_files()[1].clone(), "sg5", |games| *games = game.to_vec());
    let files = changed(files, "si5", |index| {
        index.truncate(56);
        index[28..40].copy_from_slice([3 << 22, (game.len() as u32) << 15, 0].map(u32::to_le_bytes).as_flattened());
    });
    found(files)
}

#[test]
fn scid_5_may_leave_out_the_marks_of_the_last_comments() {
    // No tags or FEN, then 1. d4 {} d5 (1... e5) 2. c4, and the comments.
    let games = scid_game(b"\0\0\xbf\x0c\xbf\x0d\xcf\x0e\xaf\x0fone\0two\0\0three\0four\0").games;
    assert_eq!(content(&games[0]).1, "1. d4 {one} 1... d5 {two} (1... e5 {three}) 2. c4 {four} 1-0");
}

#[test]
fn a_null_move_in_check_costs_only_its_variation() {
    // 1. e4 f5 2. d4 (2. Qh5+ -- 3. Qxf5)
    let Found { games, warnings, .. } = scid_game(b"\0\0\xcf\xdf\xbf\x0d\x43\x67\0\x45\x0e\x0f");
    let text = content(&games[0]).1;
    assert!(text.starts_with("1. e4 f5 2. d4 ") && text.contains('{') && text.contains("Qxf5"), "{text}");
    assert_eq!((games[0].mainline().moves().len(), warnings.len()), (3, 1));
}

#[test]
fn an_illegal_move_sets_its_game_aside_with_its_record_number() {
    // After 2... Qh4#, a pawn moves in place of the end marker.
    let files = changed(scid_files()[0].clone(), "sg4", |games| replace(games, b"\x43\x5f\x0f", b"\x43\x5f\x81"));
    let Found { games, rejects, error, .. } = found(files);
    assert_eq!((games.len(), error, rejects[0].diagnostic.topic), (3, None, Topic::IllegalMove));
    assert!(
        rejects[0]
            .diagnostic
            .to_string()
            .starts_with("games.si4: record 3 (Tarn - Ødegård, Åse): illegal move 3. a2a3")
    );
}

#[test]
fn a_missing_cut_or_foreign_file_is_named() {
    for whole in scid_files().into_iter().chain([chessbase_files()]) {
        for (index, (extension, bytes)) in whole.iter().enumerate() {
            let error = |files| found(files).error.unwrap_or_else(|| panic!("{extension}"));
            let name = format!("games.{extension}: ");
            for length in [1, bytes.len() / 2 + 1, bytes.len() - 200.min(bytes.len() / 3) - 1] {
                let message = error(changed(whole.clone(), extension, |bytes| bytes.truncate(length)));
                assert!(message.starts_with(&name) && message.contains("cut short"), "{length}: {message}");
            }
            if index > 0 {
                let others = whole.iter().filter(|(other, _)| other != extension).cloned().collect();
                assert!(error(others).starts_with(&format!("{name}this file of the")));
            }
            if extension.starts_with("cb") || extension.ends_with("i4") || extension.starts_with("sn") {
                assert!(error(changed(whole.clone(), extension, |bytes| bytes.fill(0xee))).starts_with(&name));
            }
        }
    }
}

#[test]
fn the_games_before_a_cut_are_read() {
    let cut = found(changed(chessbase_files(), "cbg", |moves| moves.truncate(moves.len() - 1)));
    assert_eq!((cut.games.len(), cut.rejects.len(), cut.rejects[0].diagnostic.topic), (34, 1, Topic::Truncated));
    assert_eq!(found(changed(chessbase_files(), "cbh", |index| index.truncate(46 * 3 + 9))).games.len(), 2);
}

#[test]
fn an_index_cannot_ask_for_the_same_bytes_without_end() {
    let files = with_moves(3, |body| body.resize(1 << 19, 0));
    let files = changed(files, "cbh", |index| index.extend(index[3 * 46..4 * 46].repeat(1000)));
    assert_eq!(found(files).error.unwrap(), "games.cbg: the database is damaged: its games overlap in this file");
}

#[test]
fn fingerprints_are_pinned_and_ignore_where_a_game_is_stored() {
    let prints = found(chessbase_files()).fingerprints;
    assert_eq!(found(with_moves(3, |_| {})).fingerprints, prints);
    assert_eq!(
        found(changed(chessbase_files(), "cbp", |players| replace(players, b"~~~", b"old"))).fingerprints,
        prints
    );
    let renamed = found(changed(chessbase_files(), "cbp", |players| replace(players, b"Nora", b"Nina"))).fingerprints;
    assert_eq!([0, 1, 2, 3].map(|game| renamed[game] == prints[game]), [true, false, true, false]);
    let [four, five] = scid_files().map(|files| found(files).fingerprints);
    assert_eq!(four, five);
    assert_eq!([prints[0], four[0]], [17_274_046_803_656_301_423, 12_243_291_832_357_174_420]);
}

#[test]
fn a_code_page_is_detected_or_given() {
    let russian = encoding_rs::WINDOWS_1251.encode("Очень естественный ход конём, да!").0.into_owned();
    let french = encoding_rs::WINDOWS_1252.encode("Très naturel, déjà vu à l'école.").0.into_owned();
    let files = changed(chessbase_files(), "cba", |notes| {
        (0..9).for_each(|_| replace(notes, &french, &russian[..french.len()]))
    });
    let games = found(files).games;
    assert!(content(&games[0]).1.contains("{Очень естественный ход конём, да}"));
    assert_eq!(games[0].tags().get("Black"), Some("Müller, Jörg"));
    let options = ReadOptions { encoding: Some("windows-1250".to_owned()), ..ReadOptions::default() };
    assert_eq!(found_with(chessbase_files(), &options).games[0].tags().get("Site"), Some("Tromsř"));
}

#[test]
fn an_archive_unpacks_to_its_files_in_every_kind_of_block() {
    let bytes = include_bytes!("../../../fixtures/native/games.cbv");
    let mut flipped = bytes.to_vec();
    flipped[3000] ^= 1;
    let unpack = |bytes: &[u8]| -> std::io::Result<Vec<_>> {
        let (mut archive, mut members) = (Archive::new(bytes)?, Vec::new());
        while let Some(name) = archive.next_member()? {
            let mut member = Vec::new();
            archive.read_to_end(&mut member)?;
            members.push((name, member));
        }
        Ok(members)
    };
    let members = unpack(&bytes[..]).unwrap();
    assert!(chessbase_files().into_iter().all(|(end, bytes)| members.contains(&(format!("games.{end}"), bytes))));
    assert_eq!(unpack(&flipped).unwrap_err().to_string(), "the archive is damaged");
    for length in (0..bytes.len()).step_by(97) {
        assert_eq!(unpack(&bytes[..length]).unwrap_err().to_string(), "the archive is cut short");
    }
}

#[test]
fn random_damage_never_panics_or_gives_an_unsound_game() {
    let mut rng = fastrand::Rng::with_seed(19);
    let targets = [(fuzzing::chessbase as fn(&[u8]), 100), (fuzzing::scid, 1000), (fuzzing::cbv, 50)];
    for (target, runs) in targets {
        for _ in 0..runs {
            target(&(0..rng.usize(5..40)).map(|_| rng.u8(..)).collect::<Vec<_>>());
        }
    }
}

#[test]
fn zeros_in_a_file_of_names_are_noticed() {
    let zeroed = |files, extension| {
        found(changed(files, extension, |bytes| {
            let half = bytes.len() / 2;
            bytes[half..].fill(0);
        }))
    };
    let Found { games, rejects, .. } = zeroed(chessbase_files(), "cbp");
    assert!(games.len() + rejects.len() == 35 && rejects[0].diagnostic.message.contains("games.cbp"));
    for (files, extension) in scid_files().into_iter().zip(["sn4", "sn5"]) {
        assert_eq!(
            zeroed(files, extension).error.unwrap(),
            format!("games.{extension}: the file is cut short or damaged")
        );
    }
}

#[test]
fn a_cut_optional_file_is_named_and_costs_no_game() {
    for extension in ["cbj", "cbe", "cbl"] {
        let Found { games, error, .. } = found([chessbase_files(), vec![(extension, vec![1; 9])]].concat());
        assert!(games.len() == 35 && error.unwrap().starts_with(&format!("games.{extension}: the file is cut short")));
    }
}
