use crate::common::Folder;

const GAMES: &str = "1. d4 *\n\n[White \"Ann\"] 1. f3 e5 2. e4 (2. g4 Qh4#) *\n\n[White \"Bob\"] 1. e5 *\n";

#[test]
fn a_game_of_a_file_or_a_database_is_shown_at_any_path() {
    let folder = Folder::new();
    folder.write("g.pgn", GAMES);
    folder.ok("import t.db g.pgn");
    let shown = folder.json("show g.pgn 2 --ply 3.1.2");
    assert_eq!((&shown["ply"], &shown["path"], &shown["ending"]), (&4.into(), &"3.1.2".into(), &"checkmate".into()));
    assert_eq!(folder.json("show t.db 2 --ply 3.1.2"), shown);
    let first = folder.run("show g.pgn");
    assert!(first.stdout.contains("After 1. d4: Black to move") && first.stderr.is_empty(), "{first:?}");
    assert!(folder.fails(2, "show g.pgn 2 --ply 3.2.1").contains("game 2 has no move at 3.2.1"));
    assert!(folder.fails(1, "show g.pgn 3").contains("illegal move 1. e5"));
}
