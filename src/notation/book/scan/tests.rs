use std::sync::Arc;

use fastrand::Rng;

use super::names;
use crate::game::{Game, Outcome, Tags};
use crate::notation::pgn::tests::{pgn, read_all, read_one, san};
use crate::notation::{MoveWriter, Notation, ReadOptions, Reference, book};
use crate::rules::Position;

/// Anderssen - Dufresne, Morphy at the opera, and Lasker - Thomas.
const GAMES: [&str; 3] = [
    "e4 e5 Nf3 Nc6 Bc4 Bc5 b4 Bxb4 c3 Ba5 d4 exd4 O-O d3 Qb3 Qf6 e5 Qg6 Re1 Nge7 Ba3 b5 Qxb5 Rb8 Qa4 Bb6 Nbd2 Bb7 Ne4 \
     Qf5 Bxd3 Qh5 Nf6+ gxf6 exf6 Rg8 Rad1 Qxf3 Rxe7+ Nxe7 Qxd7+ Kxd7 Bf5+ Ke8",
    "e4 e5 Nf3 d6 d4 Bg4 dxe5 Bxf3 Qxf3 dxe5 Bc4 Nf6 Qb3 Qe7 Nc3 c6 Bg5 b5 Nxb5 cxb5 Bxb5+ Nbd7 O-O-O Rd8 Rxd7 Rxd7 \
     Rd1 Qe6 Bxd7+ Nxd7 Qb8+ Nxb8",
    "d4 e6 Nf3 f5 Nc3 Nf6 Bg5 Be7 Bxf6 Bxf6 e4 fxe4 Nxe4 b6 Ne5 O-O Bd3 Bb7 Qh5 Qe7 Qxh7+ Kxh7 Nxf6+ Kh6 Neg4+ Kg5 \
     h4+ Kf4 g3+ Kf3 Be2+ Kg2 Rh2+ Kg1",
];

fn game(moves: &str) -> Game {
    read_all(format!("[White \"Quillon, A\"]\n[Black \"Marrowby, T\"]\n[Site \"Eastwick\"]\n\n{moves} 1-0")).0.remove(0)
}

fn cells(moves: &str) -> Vec<String> {
    let game = game(moves);
    let mut writer = MoveWriter::new(game.start(), Notation::DescriptiveKt);
    game.mainline().moves().iter().map(|&m| writer.play(m).replace('-', "—")).collect()
}

/// One cell in four loses or gains a character, or has one misread.
fn damaged(cell: &str, rng: &mut Rng) -> String {
    #[rustfmt::skip]
    const SLIPS: [(&str, &str); 14] = [
        ("Kt", "K1"), ("Kt", "Ki"), ("Kt", "Et"), ("—", "^"), ("—", " "), ("R", "E"), ("Q", "O"), ("B", "8"),
        ("3", "S"), ("5", "o"), ("x", "X"), ("ch", "cli"), ("P", "F"), ("4", "4^"),
    ];
    let fitting: Vec<_> = SLIPS.into_iter().filter(|(right, _)| cell.contains(right)).collect();
    let slip = rng.choice(fitting).filter(|_| rng.u8(..4) == 0);
    slip.map_or(cell.to_owned(), |(right, wrong)| cell.replacen(right, wrong, 1))
}

/// Cuts a score into tables, and gives each in one of the orders that scanners do.
fn scanned(cells: &[String], rng: &mut Rng) -> String {
    const BETWEEN: [&str; 3] =
        ["\n14 THE EASTWICK CONGRESS\n\n", "\n(a) It was better to wait, for then the Pawn\nis safe enough.\n\n", "\n"];
    let rows: Vec<_> = cells.chunks(2).zip(1..).map(|(pair, number)| (number, &pair[0], &pair[1])).collect();
    let mut text = String::new();
    for table in rows.chunks(rng.usize(6..10)) {
        let white: Vec<_> =
            table.iter().map(|(number, white, _)| format!("{number} {}", damaged(white, rng))).collect();
        let black: Vec<_> = table.iter().map(|(.., black)| damaged(black, rng)).collect();
        let pairs = |joint| white.iter().zip(&black).map(|(white, black)| format!("{white}{joint}{black}\n")).collect();
        text += &match rng.u8(..4) {
            0 => pairs(" "),
            1 => pairs("\n\n"),
            2 if !text.is_empty() => format!("BLACK\n{}\n\nWHITE\n{}\n", black.join("\n"), white.join("\n")),
            _ => format!("WHITE\n{}\n\nBLACK\n{}\n", white.join("\n"), black.join("\n")),
        };
        text += BETWEEN[rng.usize(..3)];
    }
    text
}

fn rows(cells: &[String]) -> String {
    cells.chunks(2).zip(1..).map(|(pair, number)| format!("{number}. {}\n", pair.join("  "))).collect()
}

fn marks(game: &Game) -> String {
    pgn(game).replace('\n', " ")
}

#[test]
fn damaged_and_shuffled_games_are_read_to_the_end() {
    for seed in 0..2 {
        let rng = &mut Rng::with_seed(seed);
        let page = |(moves, number): (&str, u32)| {
            format!(
                "Game No. {number}.\n\nA. Quillon v. T. Marrowby.\n\n{}\nAnd White wins.\n\n",
                scanned(&cells(moves), rng)
            )
        };
        let text: String = GAMES.into_iter().zip(7..).map(page).collect();
        let (games, diagnostics) = read_all(&text);
        assert_eq!(games.iter().map(san).collect::<Vec<_>>(), GAMES.map(|moves| san(&game(moves))), "{text}");
        for game in &games {
            assert_eq!(game.tags().title().as_deref(), Some("A. Quillon - T. Marrowby"));
            assert!(game.result() == Outcome::WhiteWins && !marks(game).contains("CONGRESS"), "{}", marks(game));
        }
        assert_eq!(diagnostics[0].game.as_deref(), Some("game 7 (A. Quillon - T. Marrowby)"));
    }
}

#[test]
fn one_damaged_row_ends_no_game_in_silence() {
    let mut cells = cells(GAMES[1]);
    cells[7] = format!("^{}", cells[7]);
    let (games, _) = read_all(format!("A game.\n\n{}Resigns.\n", rows(&cells)));
    assert_eq!(games.iter().map(san).collect::<Vec<_>>(), [san(&game(GAMES[1]))]);
}

#[test]
fn a_game_that_stops_short_is_marked_and_has_no_result() {
    let mut cells = cells(GAMES[1]);
    cells.splice(12.., ["#Q—KKt9", "~K—QR8", "^KxQ", "^KxQ", "'KxR", "'KxR", "^QxK", "^QxK"].map(String::from));
    let (games, _) = read_all(format!("A game.\n\n{}And White wins.\n", rows(&cells)));
    assert!(san(&games[0]).starts_with("e4 e5 Nf3 d6 d4 Bg4 dxe5 Bxf3 Qxf3 dxe5 Bc4 Nf6"), "{}", marks(&games[0]));
    assert!(
        marks(&games[0]).contains("[%doubt unread=") && games[0].result() == Outcome::Unknown,
        "{}",
        marks(&games[0])
    );
    assert_eq!(games[0].tags().get("Kind"), None);
}

#[test]
fn one_column_is_not_both_players_moves() {
    let (games, _) =
        read_all("A game.\n\n1. P-K4\n2. P-Q4\n3. P-QB3\n4. P-KR3\n5. P-QR3\n6. P-KKt3\n7. P-QKt3\n8. P-KB3\n");
    assert_eq!(games.iter().map(san).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn nor_is_one_that_has_lost_its_numbers() {
    for column in [
        "1. P-K4\nP-K3\nKt-KB3\nKt-QB3\nB-K2\nP-KR3\nP-QR3\nP-QKt3\nP-Q3\nB-Kt2",
        "1. P-K4\nP-Q4\nKt-KB3\nKt-QB3\nB-K2\nP-KR3\nP-QR3\nP-QKt3",
        "P-K4\nP-Q4\nKt-KB3\nKt-QB3\nB-K2\nP-KR3\nP-QR3\nP-QKt3",
    ] {
        let (games, diagnostics) = read_all(format!("Game 1.\n\nWHITE\n{column}\n\nBlack resigns.\n\nSee 1. P-K4."));
        assert_eq!(games.iter().map(san).collect::<Vec<_>>(), [""; 0], "{column}");
        assert!(!diagnostics.is_empty(), "{column}");
    }
}

const QUIET: &str = "e4 e5 Nf3 Nc6 Bc4 Bc5 c3 Nf6 d3 d6 O-O a6 h3 Ba7 Re1 h6 Nbd2 O-O a4 Re8 Bb3 Be6 Nf1 Qd7";

fn column(cells: &[String], side: usize) -> String {
    cells.iter().skip(side).step_by(2).map(|cell| format!("{cell}\n")).collect()
}

#[test]
fn a_column_with_no_head_is_no_game_either() {
    for head in ["", "BLACK\n", "WHITE BLACK\n"] {
        let (games, diagnostics) =
            read_all(format!("Game 1.\n\n{head}1. {}\nBlack resigns.\n", column(&cells(QUIET), 0)));
        assert_eq!(games.iter().map(san).collect::<Vec<_>>(), [""; 0], "{head}");
        assert!(!diagnostics.is_empty());
    }
}

#[test]
fn a_column_below_the_rows_ends_no_game_unmarked() {
    let cells = cells(QUIET);
    let (start, [white, black]) = (rows(&cells[..12]), [0, 1].map(|side| column(&cells[12..], side)));
    for between in ["WHITE", "This is a quiet move, and the best one that he has in the position.\n"] {
        let game = read_one(&format!("Game 1.\n\n{start}\n{between}\n{white}\nBlack resigns.\n"));
        assert!(san(&game).ends_with("O-O a6") && marks(&game).contains("[%doubt unread="), "{}", marks(&game));
    }
    let game = read_one(&format!("Game 1.\n\n{start}\nWHITE\n{white}\nBLACK\n{black}\nBlack resigns.\n"));
    assert_eq!(san(&game), QUIET);
}

#[test]
fn a_repair_casts_doubt_on_the_move_that_brought_the_piece() {
    let mut cells = cells(
        "e4 e5 Nf3 Nc6 Bc4 Bc5 d3 d6 h3 h6 Nh4 a6 a3 Ba7 Nc3 Nf6 O-O O-O Kh1 Kh8 Be3 Bxe3 fxe3 Qe7 a4 Rb8 b3 Rd8 Nf5",
    );
    (cells[10], cells[7]) = ("Kt—R2".to_owned(), "^P—Q3".to_owned());
    let game = read_one(&format!("A game.\n\n{}Resigns.\n", rows(&cells).replace("P—R4", "^P—R4")));
    let is_marked = san(&game).contains("Nh4") || marks(&game).contains("Nh2 {[%doubt also=\"Nh4\"]}");
    assert!(is_marked, "{}", marks(&game));
}

#[test]
fn names_are_found_over_their_columns() {
    let (white, black) = ("1 P—K4\n2 P—Q4\n", "P—K3\nP—Q4\n");
    for (page, expected) in [
        (format!("WTiite\nA. Quillon.\n{white}Bktck\nT, Marrowby.\n{black}"), ["A. Quillon", "T. Marrowby"]),
        (format!("Black\nT. Marrowby.\n{black}White\nA. Quillon.\n{white}"), ["A. Quillon", "T. Marrowby"]),
        (format!("White\nBlack\nA. Quillon.\nDr. Marrowby.\n{white}{black}"), ["A. Quillon", "Marrowby"]),
        (
            format!("White Black.\nA. QUILLON T. von Marrowby. 6 P—Q4\n{white}{black}"),
            ["A. Quillon", "T. von Marrowby"],
        ),
        (format!("White\nQuillon.\n{white}Black\nT. Marr&wby.\n{black}"), ["Quillon", "?"]),
        (format!("White\nBlack\nT. Marrowby.\n{white}{black}"), ["?", "?"]),
        (format!("WHITE. (Mr. Q.) BLACK. (Qslx. M.)\n{white}{black}"), ["?", "?"]),
    ] {
        let first_moves = [white, black].map(|column| page.find(column).unwrap());
        let found = names::printed(&page, 0..first_moves[0], first_moves);
        assert_eq!(
            found.map(|name| names::legible(&name?)),
            expected.map(|name| (name != "?").then(|| name.to_owned())),
            "{page}"
        );
    }
}

#[test]
fn a_misread_name_is_unknown_and_a_rare_one_is_kept() {
    let mut games = ["A. Quillon", "A. Qnillou", "T. Marrowby"].map(|name| {
        let mut tags = Tags::default();
        tags.set("White", name);
        tags
    });
    let text = "Mr. Quillon.\n".repeat(5) + "A. Qnillou.\nT. Marrowby.\n";
    names::remove_misread(&text, &mut games.each_mut());
    assert_eq!(games.each_ref().map(|tags| tags.get("White")), [Some("A. Quillon"), None, Some("T. Marrowby")]);
}

#[derive(Debug)]
struct Known(Vec<Game>);

impl Reference for Known {
    fn games_reaching(&self, position: &Position, _: usize) -> Option<Vec<Game>> {
        Some(self.0.iter().filter(|game| game.positions().any(|at| at.key() == position.key())).cloned().collect())
    }
}

#[test]
fn a_reference_fills_the_gaps_and_the_players() {
    let read = |known: &[&str]| {
        let text = rows(&cells(GAMES[0]));
        let kept = text.lines().enumerate().filter(|(row, _)| !(13..16).contains(row)).map(|(_, line)| line);
        let text = format!("Game 1.\n\n{}\nAnd White wins.\n", kept.collect::<Vec<_>>().join("\n"));
        let reference = Arc::new(Known(known.iter().map(|moves| game(moves)).collect()));
        let options = ReadOptions { reference: Some(reference), ..ReadOptions::default() };
        book::read(&text, &options).unwrap().games.remove(0).1.game.ok()
    };
    let filled = read(&GAMES).unwrap();
    assert_eq!((san(&filled), filled.tags().get("White")), (san(&game(GAMES[0])), Some("Quillon, A")));
    assert_eq!(marks(&filled).matches("from=\"reference\"").count(), 6, "{}", marks(&filled));
    assert!(read(&GAMES[1..]).is_none_or(|game| game.tags().get("White").is_none()));
}

/// Offers its games at every position, as a large database has some game for any opening.
#[derive(Debug)]
struct Eager(Vec<Game>);

impl Reference for Eager {
    fn games_reaching(&self, _: &Position, _: usize) -> Option<Vec<Game>> {
        Some(self.0.clone())
    }
}

#[test]
fn a_reference_is_not_its_own_evidence() {
    // Only the first twelve plies are the known game's.
    let mut cells = cells(GAMES[1]);
    cells.splice(12.., ["#Q—KKt9", "~K—QR8", "^KxQ", "^KxQ", "'KxR", "'KxR"].repeat(2).into_iter().map(String::from));
    let options = ReadOptions { reference: Some(Arc::new(Eager(vec![game(GAMES[1])]))), ..ReadOptions::default() };
    let book = book::read(&format!("A game.\n\n{}", rows(&cells)), &options).unwrap();
    let games: Vec<_> = book.games.into_iter().filter_map(|(_, reading)| reading.game.ok()).collect();
    assert!(games.iter().all(|game| game.tags().get("Reference").is_none()), "{}", marks(&games[0]));
}
