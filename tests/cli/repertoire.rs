//! `repertoire`, and the trees, side lines and plans of `explore`.

use serde_json::{Value, json};

use crate::common::*;

fn folder_with(games: &[&str]) -> Folder {
    let numbered = games.iter().enumerate().map(|(round, text)| format!("[Round \"{round}\"]\n{text}\n\n"));
    Folder::with_games(numbered.collect::<String>())
}

/// The movetext of the games, on one line.
fn movetext(pgn: &str) -> String {
    pgn.lines().filter(|line| !line.starts_with('[') && !line.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Some fields of each item of a list.
fn fields(list: &Value, names: &[&str]) -> Value {
    list.as_array().unwrap().iter().map(|item| names.iter().map(|name| item[name].clone()).collect::<Value>()).collect()
}

/// Runs the shell blocks in order. A `text` block must be part of what the last command printed or wrote.
#[test]
fn the_guide_runs() {
    let (folder, mut printed, mut shown) = (Folder::new(), String::new(), 0);
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    for block in include_str!("../../docs/repertoire.md").split("```").skip(1).step_by(2) {
        if let Some(text) = block.strip_prefix("text\n") {
            assert!(
                words(&printed).contains(&words(text)),
                "the guide shows\n{text}\nand the command gives\n{printed}"
            );
            shown += 1;
        }
        for line in block.strip_prefix("sh\n").unwrap_or_default().lines() {
            let line = line.replace("fixtures/", &shlex::try_quote(&fixture("")).unwrap());
            printed = folder.ok(line.strip_prefix("tabiya ").unwrap());
            if let Some((_, file)) = line.split_once(" -o ") {
                printed = String::from_utf8(folder.read(file)).unwrap();
                folder.ok(&format!("convert --strict {file}"));
            }
        }
    }
    assert!(shown >= 2);
}

#[test]
fn my_games_are_held_against_the_repertoire_and_its_gaps_come_from_the_reference() {
    let folder = folder_with(&["1. e4 c5 0-1", "1. e4 c5 2. c3 0-1", "1. e4 e5 1-0"]);
    folder.write("black.pgn", "1. d4 d5 2. c4 e6 *\n\n1. e4 c5 2. Nf3 d6 *");
    let mine = ["1. e4 e6 0-1", "1. e4 c5 2. f4 1-0"].map(|moves| format!("[Black \"Me\"]\n\n{moves}\n\n"));
    folder.write("mine.pgn", mine.concat() + "[White \"Me\"]\n\n1. e4 c5 *");
    let command = "repertoire mine.pgn black.pgn --player Me --reference t.db";
    let report = folder.json(command);
    assert_eq!((&report["side"], &report["subject"]), (&json!("black"), &json!("player")));
    assert_eq!(fields(&report["games"], &["id", "ply", "left"]), json!([[1, 1, "player"], [2, 2, "opponent"]]));
    let gaps = fields(&report["gaps"], &["san", "games", "selectedGames", "chance"]);
    assert_eq!(gaps, json!([["c3", 1, 0, 0.75], ["f4", 0, 1, 0.25]]));
    assert_eq!(folder.json(&format!("{command} --top 1"))["gaps"].as_array().unwrap().len(), 1);
    assert!(folder.ok(&format!("{command} --format csv")).contains("\nleft by player,1. e4 e6,,1,0,0,1,1.0,\n"));
    let ran = folder.run(command);
    assert!(ran.stdout.contains("Me left it") && ran.stderr.contains("taken to be for black"), "{ran:?}");
}

#[test]
fn a_repertoire_that_cannot_be_read_whole_is_refused() {
    let folder = folder_with(&["1. e4 *"]);
    folder.write("bad.pgn", "[Event \"A\"]\n\n1. d4 *\n\n[Event \"B\"]\n\n1. e4 e5 2. Ke3 d6 *\n");
    folder.write("empty.pgn", "[Event \"A\"]\n\n*\n");
    let message = folder.fails(1, "repertoire t.db bad.pgn");
    assert!(message.contains("bad.pgn:7") && message.contains("Ke3"), "{message}");
    assert!(folder.fails(2, "repertoire t.db empty.pgn").contains("no moves"));
    assert!(folder.fails(2, "repertoire games.pgn t.db").contains("database first"));
    assert!(folder.fails(2, "repertoire t.db games.pgn --format pgn -o games.pgn").contains("an input"));
}

#[test]
fn a_tree_is_written_as_variations_with_the_scores_of_one_side() {
    let folder = folder_with(&["1. h4 a5 2. a4 h5 1-0", "1. h4 a5 2. a4 1-0", "1. h4 b5 0-1", "1. h4 a5 2. b3 0-1"]);
    assert_eq!(
        movetext(&folder.ok("explore t.db --moves h4 --depth 2 --format pgn")),
        "1. h4 a5 {3 games (75%), Black scores 33%. A00 Kádas Opening: Koola-Koola Variation} \
         (1... b5 {1 game (25%), Black scores 100%}) \
         2. a4 {2 games (67%), Black scores 0%} (2. b3 {1 game (33%), Black scores 100%}) *"
    );
    assert!(folder.fails(2, "explore t.db --format pgn").contains("--depth"));
}

#[test]
fn csv_has_no_performance_for_a_handful_of_games() {
    let [e4, d4] = ["e4", "d4"].map(|first| format!("[BlackElo \"2345\"]\n\n1. {first} 1/2-1/2"));
    let csv = folder_with(&[[&*e4; 9].as_slice(), &[&*d4; 8]].concat()).ok("explore t.db --format csv");
    assert_eq!(Vec::from_iter(csv.lines().map(|row| row.split(',').nth(9).unwrap())), ["performance", "2345", ""]);
}

#[test]
fn moves_in_notes_are_listed_apart_from_those_played() {
    let folder = folder_with(&[
        "1. e4 e5 (1... c5! 2. c3) (1... c5 2. Nf3) 1-0",
        "1. d4 (1. e4 c5 (1... e5?)) 0-1",
        "1. e4 e5 1-0",
    ]);
    let mut found = folder.json("explore t.db --moves e4 --variations");
    let given = found.as_object_mut().unwrap().remove("variations").unwrap();
    assert_eq!(found, folder.json("explore t.db --moves e4"));
    let moves = fields(&given["moves"], &["san", "games", "nags", "id", "path"]);
    assert_eq!(moves, json!([["c5", 2, [1], 1, "2.1.1"], ["e5", 1, [2], 2, "1.1.2.1.1"]]));
    assert_eq!(folder.json("explore t.db --moves e4 --variations --result 0-1")["variations"]["games"], 1);
    let csv = folder.ok("explore t.db --moves e4 --variations --format csv");
    assert!(csv.contains("1... e5,1\nc5,c7c5,0,") && csv.ends_with("1... c5,2\n"), "{csv}");
    assert!(folder.run("explore t.db --moves 'e4 c5'").stderr.contains("side lines do, in 2 games"));
    assert_eq!(folder.run("explore t.db --moves 'e4 c6'").stderr, "");
}

#[test]
fn plans_count_each_game_once_while_the_pattern_holds() {
    let folder = folder_with(&[
        "1. d4 d5 2. Nd2 Nf6 3. Nb3 Ng8 4. Nf3 Nf6 5. c4 dxc4 6. Ne5 1-0",
        "1. Nf3 d5 2. d4 Nf6 3. c4 0-1",
        "1. e4 e5 2. Nf3 1-0",
    ]);
    let found = folder.json("explore t.db --pattern 'Pd4 pd5'");
    let expected = json!([
        ["white", "pawn", "c2-c4", 2, 0.5],
        ["white", "knight", "Nd2", 1, 1.0],
        ["white", "knight", "Nb3", 1, 1.0],
        ["white", "knight", "Nf3", 1, 1.0],
        ["white", "knight", "Nb1-d2-b3", 1, 1.0],
        ["black", "knight", "Nf6", 2, 0.5],
        ["black", "pawn", "d5xc4", 1, 0.0],
        ["black", "knight", "Ng8", 1, 0.0],
    ]);
    assert_eq!(fields(&found["plans"], &["side", "piece", "text", "games", "score"]), expected);
    assert_eq!(fields(&found["topGames"], &["id", "ply"]), json!([[1, 2], [2, 3]]));
    let turned = folder.json("explore t.db --pattern 'pc5 Pd4 pd5' --either-colour");
    assert_eq!(fields(&turned["plans"], &["side", "text", "games", "score"]), json!([["white", "d4xc5", 1, 0.0]]));
    assert_eq!(folder.json("explore t.db --pattern 'Pd4 pd5' --depth 1")["moves"].as_array().unwrap().len(), 2);
}

#[test]
fn games_merge_into_a_tree_for_each_start() {
    let folder = folder_with(&[
        "[White \"A\"]\n[Black \"B\"]\n[Event \"Cup\"]\n[Date \"1960.??.??\"]\n\n1. e4 {[%clk 0:01:00] Best.} c5 0-1",
        "1. e4! {Best.} e5 ({Or} 1... e6 2. d4) 2. f4 1-0",
        "[FEN \"4k3/8/8/8/8/8/4P3/4K3 w - - 0 1\"]\n\n1. Kd2 *",
        "1. e4 e5 2. f4 exf4 1/2-1/2",
    ]);
    let merged = folder.ok("export t.db --merge");
    assert_eq!(
        movetext(&merged),
        "{3 games, +1 =1 -1} 1. e4 $1 {Best.} 1... e5 {2 games, +1 =1 -0} (1... c5 {A - B, Cup 1960, 0-1}) \
         ({Or} 1... e6 2. d4) 2. f4 exf4 * 1. Kd2 *"
    );
    assert_eq!(folder.ok("convert games.pgn --merge"), merged);
    let bare = folder.ok("export t.db --merge --plies 2 --no-comments --no-nags --no-variations --id 1,2,4");
    assert_eq!(movetext(&bare), "1. e4 e5 (1... c5) *");
    assert!(folder.fails(2, "export t.db --merge --format epd").contains("--merge"));
}
