//! `stats` and `crosstable`.

use crate::common::*;

/// A double round of three in 2001, and a match under the same name in 2003.
fn club() -> Folder {
    let game = |line: &str| {
        let [year, white, black, result] = line.split(' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let tags = format!("[Event \"Club\"]\n[Date \"{year}.??.??\"]\n[White \"{white}\"]\n[Black \"{black}\"]");
        format!("{tags}\n[Result \"{result}\"]\n\n1. e4 e5 2. Nf3 Nc6 {result}\n\n")
    };
    let games = "2001 Ames Bell 1-0, 2001 Bell =Cole 1-0, 2001 =Cole Ames 1/2-1/2, 2001 Bell Ames 0-1, \
                 2001 =Cole Bell 1/2-1/2, 2001 Ames =Cole 1-0, 2003 Ames Bell 0-1";
    let folder = Folder::new();
    folder.write("club.pgn", games.split(", ").map(game).collect::<String>());
    folder.ok("import t.db club.pgn");
    folder
}

#[test]
fn stats_are_the_same_for_a_file_and_its_database() {
    let folder = club();
    for source in ["club.pgn", "t.db"] {
        let table = without_bars(&folder.ok(&format!("stats {source} --by year")));
        let expected = "Year Games Share White Draw Black Score Length\n2001 6 85.7% 50% 33% 17% 67% 2\n\
                        2003 1 14.3% 0% 0% 100% 0% 2\n\n7 games in 2 groups.";
        assert_eq!(table, expected);
        let opponents = folder.json_lines(&format!("stats {source} --by opponent --player Ames"));
        let bell = ["opponent", "games", "wins", "losses", "score"].map(|field| opponents[0][field].to_string());
        assert_eq!((opponents.len(), bell), (2, ["\"Bell\"", "3", "2", "1", "0.6667"].map(str::to_owned)));
    }
    assert_eq!(folder.json("stats t.db")["games"], 7);
    assert!(folder.ok("stats t.db --by player --format csv").contains("\n'=Cole,4,"));
    assert!(folder.ok("stats t.db --by player --limit 1").contains("3 groups, of which the first 1"));
    assert!(folder.fails(2, "stats t.db --by colour").contains("choose from year"));
}

#[test]
fn several_tournaments_are_listed_and_one_is_shown() {
    let folder = club();
    let listed = folder.run("crosstable t.db --event Club");
    assert!(without_bars(&listed.stdout).ends_with("1 Club ? 2001 3 6\n2 Club ? 2003 2 1"), "{listed:?}");
    assert!(listed.stderr.contains("--pick"));
    assert!(folder.fails(2, "crosstable t.db --format html").contains("2 tournaments"));
    assert!(folder.fails(2, "crosstable t.db --pick 3").contains("2 tournaments"));
    assert!(folder.fails(1, "crosstable t.db --event Open").contains("no game matches"));

    let expected = "Club, 2001\nDouble round, 3 players, 6 games\n\n# Player 1 2 3 Points SB\n\
                    1 Ames × 11 ½1 3½ 4.50\n2 Bell 00 × 1½ 1½ 1.50\n3 =Cole ½0 0½ × 1 2.50";
    assert_eq!(without_bars(&folder.ok("crosstable t.db --pick 1")), expected);
    assert_eq!(without_bars(&folder.ok("crosstable club.pgn --until 2001")), expected);
    let winner = folder.json("crosstable t.db --pick 2")["players"][0].take();
    assert_eq!((&winner["name"], &winner["results"][0]["id"]), (&"Bell".into(), &7.into()));
    assert_eq!(folder.json("crosstable t.db --combine")["games"], 7);
    assert!(folder.ok("crosstable t.db --pick 1 --format csv").contains("\n3,'=Cole,,1.0,4,0,2,2,2.5,10.0,,½0,0½,×\n"));
    assert!(folder.ok("crosstable t.db --pick 1 --format html").contains("<td class=\"points\">3½</td>"));
}

#[test]
fn a_handout_has_its_title_and_a_diagram_where_the_filter_matched() {
    let folder = club();
    folder.ok("export t.db --id 1,2 --pattern Nf3 --diagrams match --title 'Knights <first>' -o lesson.html");
    let page = String::from_utf8(folder.read("lesson.html")).unwrap();
    assert!(page.contains("<h1>Knights &lt;first&gt;</h1>"), "{page}");
    assert_eq!((page.matches("<figure").count(), page.matches("<figcaption>After 2. Nf3<").count()), (2, 2));
}

#[test]
fn the_results_of_a_named_player_are_those_of_one_person() {
    let folder = Folder::new();
    let names = ["Tal, Mihail", "Tal,M", "Shaked, Tal", "Polgar, Judit", "Polgar, Sofia"];
    folder.write("g.pgn", names.map(|name| format!("[White \"{name}\"] [Black \"Ames\"] 1. e4 1-0\n\n")).concat());
    folder.ok("import t.db g.pgn");
    for source in ["t.db", "g.pgn", "-"] {
        let run = |flags: &str| folder.pipe(&format!("stats {source} {flags}"), folder.read("g.pgn"));
        let ran = run("--player Tal --by opponent");
        assert!(ran.stdout.contains("2 games in 1 group") && !ran.stderr.contains("Shaked"), "{ran:?}");
        let ran = run("--player Polgar");
        assert!(ran.status == Some(2) && ran.stderr.contains("fits 2 players"), "{ran:?}");
        assert!(run("--player Polgar --by player").stdout.contains("2 games in 2 groups"));
    }
    folder.write("bad.pgn", "[White \"Tal, Mihail\"] 1. e5 *");
    assert!(folder.fails(1, "stats g.pgn bad.pgn --player Tal --strict").contains("1 game set aside"));
}

#[test]
fn stats_on_files_counts_and_numbers_the_games_as_search_does() {
    let folder = Folder::new();
    let game = |white: &str, moves: &str| format!("[White \"{white}\"]\n\n{moves} 1-0\n\n");
    let many: String =
        (0..9).map(|round| format!("[Round \"{round}\"]\n{}", game("Orlwick, Tamsin", "1. e4"))).collect();
    folder.write("a.pgn", game("Orlwick, Tamsin", "1. e5") + &many + &game("Orlwick, Bram", "1. d4"));
    folder.write("b.pgn", &many);
    assert_eq!(folder.json("stats a.pgn b.pgn --player Orlwick")["games"], 18);
    assert_eq!(folder.json("stats a.pgn --player Orlwick --id 9-10")["games"], 2);
    let notes = folder.run("stats a.pgn --player Orlwick").stderr;
    assert!(notes.contains("and not Orlwick, Bram (1 game)") && notes.matches("set aside: ").count() == 1, "{notes}");
    assert!(folder.fails(2, "explore a.pgn --id 3").contains("--id is unclear"));
}
