//! `explore` and `player`.

use crate::common::*;

fn game(white: &str, black: &str, more_tags: &str, moves: &str) -> String {
    format!("[White \"{white}\"]\n[Black \"{black}\"]\n{more_tags}\n\n{moves}\n\n")
}

fn folder_with(games: &[String]) -> Folder {
    Folder::with_games(games.concat())
}

#[test]
fn a_row_of_a_tree_has_the_figures_of_its_whole_line_for_one_side() {
    let folder = folder_with(&[
        game("A", "B", "", "1. e4 e5 2. Nf3 d6 1-0").repeat(3),
        game("A", "B", "", "1. e4 e5 2. Nf3 0-1"),
        game("A", "B", "", "1. e4 c5 0-1"),
    ]);
    let table = without_bars(&folder.ok("explore t.db --depth 4"));
    for row in ["White scores", "\n1. e4 5 100% 60% ", "\n├ 1... e5 2. Nf3 d6 3 60% 100% C41", "\n└ 1... c5 1 20% 0% "]
    {
        assert!(table.contains(row), "{row}\n{table}");
    }
    assert!(folder.ok("explore t.db --depth 2 --format csv").contains("\nc5,c7c5,1,0,0,1,0.2,0.0,"));
}

#[test]
fn a_handful_of_games_shows_no_performance() {
    let rated = |moves| game("A", "B", "[WhiteElo \"2000\"]\n[BlackElo \"2345\"]", moves);
    let folder = folder_with(&[rated("1. e4 1/2-1/2").repeat(9), rated("1. d4 1/2-1/2").repeat(2)]);
    let table = without_bars(&folder.ok("explore t.db --top 0"));
    assert!(table.contains("1. e4 9 82% 50% 2000 2345 9 ") && table.contains("1. d4 2 18% 50% 2000 2 "), "{table}");
}

#[test]
fn a_file_gives_the_answers_of_its_database() {
    let folder = Folder::with_classics();
    for command in ["explore SOURCE --moves e4 --depth 3", "player SOURCE Morphy"] {
        let [file, database] = ["classics.pgn", "t.db"].map(|source| folder.json(&command.replace("SOURCE", source)));
        assert_eq!(file, database);
    }
}

#[test]
fn a_family_is_listed() {
    let folder = folder_with(&[game("Ilo, Anna", "Ilo, Berta", "", "1. e4 1-0")]);
    let ran = folder.run("player t.db Ilo");
    assert!(ran.stdout.is_empty() && ran.stderr.contains("Ilo, Anna (1 game)\n  Ilo, Berta (1 game)"), "{ran:?}");
}
