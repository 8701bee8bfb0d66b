use serde_json::{Value, json};

use super::polyglot::{self, Book};
use super::*;
use crate::Filter;
use crate::notation::pgn::tests::read_one;
use crate::testing::{Heard, Scratch, random_games};

fn exported(pgn: &str, options: WriteOptions) -> Vec<u8> {
    let (mut scratch, mut out) = (Scratch::new(), Vec::new());
    scratch.import_text(pgn, None);
    scratch.export(&Filter::default(), &options, &mut out, &()).unwrap();
    out
}

fn format(format: Format) -> WriteOptions {
    WriteOptions { format, ..WriteOptions::default() }
}

/// Key, move and weight.
fn entries(book: &[u8]) -> Vec<(u64, u16, u16)> {
    let entry = |bytes: &[u8; 16]| u128::from_be_bytes(*bytes);
    assert_eq!(book.len() % 16, 0);
    book.as_chunks()
        .0
        .iter()
        .map(entry)
        .map(|all| ((all >> 64) as u64, (all >> 48) as u16, (all >> 32) as u16))
        .collect()
}

fn code(from: u16, to: u16) -> u16 {
    from << 6 | to
}

#[test]
fn json_keeps_glyphs_comments_and_variations() {
    let out = exported("[White \"A\"]\n\n{Hi} 1. e4! (1. d4 d5 (1... f5)) e5 {\"so\"} 1-0", format(Format::Json));
    let game: Value = serde_json::from_slice(&out).unwrap();
    assert_eq!((&game["id"], &game["tags"]["White"], &game["result"]), (&json!(1), &json!("A"), &json!("1-0")));
    assert_eq!((&game["moves"], &game["opening"]["eco"]), (&json!(["e4", "e5"]), &json!("C20")));
    let inner = json!({"after": 2, "variation": {"moves": ["f5"], "notes": []}});
    let notes = json!([
        {"after": 0, "comment": "Hi"},
        {"after": 1, "nag": 1},
        {"after": 1, "variation": {"moves": ["d4", "d5"], "notes": [inner]}},
        {"after": 2, "comment": "\"so\""},
    ]);
    assert_eq!(game["notes"], notes);
}

#[test]
fn epd_has_each_position_and_no_tag_can_add_an_operation() {
    let out = exported("[White \"A\\\"; bm e4\"]\n\n1. e4 0-1", format(Format::Epd));
    let about = "c0 \"A', bm e4 - ?, ?, ????.??.??\"; c1 \"0-1\"; fmvn 1; hmvc 0;";
    let lines = [
        format!("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - {about} id \"1.0\"; sm e4;\n"),
        format!("rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - {about} id \"1.1\";\n"),
    ];
    assert_eq!(String::from_utf8(out).unwrap(), lines.concat());
}

/// The keys are those that the format's description gives as examples.
#[test]
fn a_book_has_polyglots_keys_and_weights_and_no_move_that_only_lost() {
    let pgn = "1. e4 d5 2. e5 f5 3. Ke2 1-0\n\n1. e4 d5 1/2-1/2\n\n1. d4 0-1\n\n[Variant \"shatranj\"]\n\n1. e3 1-0";
    let expected = [
        (0x0756_b944_61c5_0fb0, code(28, 36), 2),
        (0x22a4_8b5a_8e47_ff78, code(4, 12), 2),
        (0x463b_9618_1691_fc9c, code(12, 28), 3),
        (0x823c_9b50_fd11_4196, code(51, 35), 1),
    ];
    assert_eq!(entries(&exported(pgn, format(Format::Polyglot))), expected);
    let short = WriteOptions { plies: Some(1), min_games: 2, ..format(Format::Polyglot) };
    assert_eq!(entries(&exported(pgn, short)), [expected[2]]);
}

#[test]
fn a_book_castles_onto_the_rook_promotes_and_counts_a_game_once() {
    let pgn = "[FEN \"4k3/P7/8/8/8/8/8/4K2R w K - 0 1\"]\n\n1. O-O Ke7 2. Kh1 Ke8 3. Kg1 Kd7 4. a8=N *";
    let moves: Vec<_> = entries(&exported(pgn, format(Format::Polyglot))).into_iter().map(|entry| entry.1).collect();
    assert!(moves.contains(&code(4, 7)) && moves.contains(&(code(48, 56) | 1 << 12)));
    assert!(!moves.contains(&code(60, 51)), "3... Kd7 is played at a second visit");
}

#[test]
fn an_export_tells_its_observer_what_it_left_out_and_can_be_cancelled() {
    struct Impatient;
    impl Observer for Impatient {
        fn cancelled(&self) -> bool {
            true
        }
    }
    let (mut scratch, heard) = (Scratch::new(), Heard::default());
    scratch.import_text("1. d4 0-1\n\n[Variant \"shatranj\"]\n\n1. e3 1-0", None);
    let export = |observer| scratch.export(&Filter::default(), &format(Format::Polyglot), Vec::new(), observer);
    assert_eq!((export(&heard as &dyn Observer).unwrap(), heard.topics()), (1, vec![Topic::Variant]));
    assert!(matches!(export(&Impatient), Err(Error::Cancelled)));
}

fn book(games: &[Game], room: usize) -> Vec<(u64, u16, u16)> {
    let (mut book, mut out) = (Book::new(room, 0), Vec::new());
    for game in games {
        let mut entries = Vec::new();
        polyglot::add_game(&mut entries, game, usize::MAX);
        book.take(entries).unwrap();
    }
    book.finish(&mut out).unwrap();
    entries(&out)
}

#[test]
fn a_book_is_the_same_when_it_outgrows_memory() {
    let games = random_games(1, 200);
    let whole = book(&games, polyglot::MAX_ENTRIES);
    assert!(whole.len() > 5000 && whole.is_sorted_by_key(|&(key, _, weight)| (key, !weight)));
    assert_eq!(book(&games, 500), whole);
}

#[test]
fn heavy_weights_are_scaled_down_together() {
    let games = [vec![read_one("1. e4 1-0"); 60_000], vec![read_one("1. d4 1-0"); 30_000]].concat();
    assert_eq!(book(&games, 1000).iter().map(|entry| entry.2).collect::<Vec<_>>(), [65_535, 32_767]);
}

#[cfg(feature = "parquet")]
#[test]
fn parquet_has_games_or_plies() {
    use ::parquet::file::reader::{FileReader, SerializedFileReader};

    let rows = |per_ply| {
        let pgn = "[White \"Réti\"]\n[WhiteElo \"2600\"]\n[TimeControl \"60\"]\n\n1. e4 {[%eval 0.29] [%clk 1:00:02.5]} f6 {Bad [%eval #-3,20]} 1-0\n\n*";
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(&exported(pgn, WriteOptions { per_ply, with_fen: per_ply, ..format(Format::Parquet) })).unwrap();
        let reader = SerializedFileReader::new(file).unwrap();
        reader.get_row_iter(None).unwrap().map(|row| row.unwrap().to_string()).collect::<Vec<_>>()
    };
    assert!(
        rows(false)[0]
            .starts_with("{id: 1, white: \"Réti\", black: null, white_elo: 2600, black_elo: null, result: \"1-0\"")
    );
    let rest = "result: \"1-0\", white_elo: 2600, black_elo: null, year: null, white: \"Réti\", black: null, \
                speed: \"bullet\", time_control: \"60\", termination: null";
    assert!(rows(false)[0].ends_with("speed: \"bullet\", time_control: \"60\", termination: null}"));
    let fens = [
        "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1",
        "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - 0 1",
    ];
    let keys = [0x463b_9618_1691_fc9c_u64 as i64, 0x823c_9b50_fd11_4196_u64 as i64];
    let plies = [
        format!(
            "{{game: 1, ply: 1, key: {}, move: \"e4\", uci: \"e2e4\", clock: 3602.5, cp: 29, mate: null, {rest}, fen: {:?}}}",
            keys[0], fens[0]
        ),
        format!(
            "{{game: 1, ply: 2, key: {}, move: \"f6\", uci: \"f7f6\", clock: null, cp: null, mate: -3, {rest}, fen: {:?}}}",
            keys[1], fens[1]
        ),
    ];
    assert_eq!(rows(true), plies);
}
