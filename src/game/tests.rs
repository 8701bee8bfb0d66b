use super::*;
use crate::notation::pgn::tests::read_one;
use crate::notation::{Notation, pgn};
use crate::rules::Move;

const TREE: &str = "1. e4 e5 $1 {Open} ({Or} 1... c5 2. Nf3 (2. c3)) (1... e6) 2. f4 *";

fn path(text: &str) -> NodePath {
    text.parse().unwrap()
}

fn movetext(game: &Game) -> String {
    let mut text = String::new();
    pgn::write_moves(&mut text, game, Notation::San);
    text.trim_end_matches([' ', '*', '\n']).to_owned()
}

fn add(game: &Game, at: &str, moves: &str) -> Edit {
    let position = game.node(&path(at)).unwrap().position;
    Edit::AddMoves(path(at), crate::notation::read_moves(&position, moves).unwrap().moves.to_vec())
}

#[test]
fn paths_are_text() {
    assert_eq!((path("2.1.2.1.1").to_string(), path("2.1.2.1.1").ply()), ("2.1.2.1.1".to_owned(), 3));
    assert_eq!(["0", "2.1.1", "2.1.2.1.1"].map(|at| path(at).parent()), [None, Some(path("1")), Some(path("2.1.1"))]);
    assert_eq!(serde_json::from_str::<NodePath>("\"2.2.1\"").unwrap(), path("2.2.1"));
    for text in ["", "1.1", "0.1.1", "1.0.1", "-1", "a", "1..1"] {
        assert_eq!(text.parse::<NodePath>(), Err(ParsePathError), "{text}");
    }
}

#[test]
fn the_walk_follows_the_text() {
    let game = read_one(TREE);
    let label = |node: Node| format!("{} {}", node.path, node.played.map_or("-".to_owned(), |m| node.previous.san(m)));
    assert_eq!(
        game.walk().map(label).collect::<Vec<_>>().join(", "),
        "0 -, 1 e4, 2 e5, 2.1.0 -, 2.1.1 c5, 2.1.2 Nf3, 2.1.2.1.0 -, 2.1.2.1.1 c3, 2.2.0 -, 2.2.1 e6, 3 f4"
    );
    assert!(["4", "2.3.1", "2.1.3", "9.1.1"].iter().all(|at| game.node(&path(at)).is_none()));
}

#[test]
fn each_edit_changes_what_it_names() {
    let game = read_one(TREE);
    let merged = read_one("1. e4 e5 $1 {Open} {New} ({Solid} 1... c6) (1... e6 2. d4) 2. Nf3 *").mainline;
    for (edit, place, expected) in [
        (
            add(&game, "1", "c5 c3 d5"),
            "2.1.2.1.2",
            "1. e4 e5 $1 {Open} ({Or} 1... c5 2. Nf3 (2. c3 d5)) (1... e6) 2. f4",
        ),
        (
            add(&game, "2.1.0", "d5"),
            "2.3.1",
            "1. e4 e5 $1 {Open} ({Or} 1... c5 2. Nf3 (2. c3)) (1... e6) (1... d5) 2. f4",
        ),
        (Edit::Promote(path("2.2.1")), "2", "1. e4 e6 ({Or} 1... c5 2. Nf3 (2. c3)) (1... e5 $1 {Open} 2. f4)"),
        (
            Edit::MakeMainline(path("2.1.2.1.1")),
            "3",
            "1. e4 {Or} 1... c5 (1... e5 $1 {Open} 2. f4) (1... e6) 2. c3 (2. Nf3)",
        ),
        (Edit::Delete(path("2")), "1", "1. e4 {Or} 1... c5 (1... e6) 2. Nf3 (2. c3)"),
        (Edit::Delete(path("2.1.1")), "1", "1. e4 e5 $1 {Open} (1... e6) 2. f4"),
        (Edit::Truncate(path("1")), "1", "1. e4"),
        (
            Edit::SetNags(path("2"), vec![2, 14]),
            "2",
            "1. e4 e5 $2 $14 {Open} ({Or} 1... c5 2. Nf3 (2. c3)) (1... e6) 2. f4",
        ),
        (
            Edit::SetComments(path("2"), vec![" ".to_owned()]),
            "2",
            "1. e4 e5 $1 ({Or} 1... c5 2. Nf3 (2. c3)) (1... e6) 2. f4",
        ),
        (Edit::StripComments, "0", "1. e4 e5 $1 (1... c5 2. Nf3 (2. c3)) (1... e6) 2. f4"),
        (Edit::StripVariations, "0", "1. e4 e5 $1 {Open} 2. f4"),
        (
            Edit::Merge(path("0"), merged),
            "3.1.1",
            "1. e4 e5 $1 {Open} {New} ({Or} 1... c5 2. Nf3 (2. c3)) (1... e6 2. d4) ({Solid} 1... c6) 2. f4 (2. Nf3)",
        ),
    ] {
        let mut game = game.clone();
        assert_eq!(game.apply(edit.clone()), Ok(path(place)), "{edit:?}");
        assert_eq!(movetext(&game), expected, "{edit:?}");
    }
}

#[test]
fn prose_and_commands_are_set_apart() {
    let mut game = read_one("1. e4 {Old [%clk 0:01:00]} {[%cal Ge2e4] words} *");
    let set = |name: &str, value: Option<&str>| Edit::SetCommand(path("1"), name.to_owned(), value.map(str::to_owned));
    for edit in [Edit::SetProse(path("1"), "New".to_owned()), set("cal", None), set("csl", Some("Ra1"))] {
        game.apply(edit).unwrap();
    }
    assert_eq!(movetext(&game), "1. e4 {[%csl Ra1] [%clk 0:01:00] New}");
    assert!(matches!(game.apply(set("cal", Some("x] [%eval 1"))), Err(EditError::InvalidCommand(_))));
}

#[test]
fn a_replaced_move_loses_nothing() {
    for (other, expected) in
        [("e3", "1. e3 e6 {Solid} 2. Bc4 (2. d4)"), ("a3", "1. a3 (1. e4 e6 {Solid} 2. Bc4 (2. d4)) 1... e6 {Solid}")]
    {
        let mut game = read_one("1. e4 e6 {Solid} 2. Bc4 (2. d4) *");
        game.apply(Edit::ReplaceMove(path("1"), game.start.parse_move(other).unwrap())).unwrap();
        assert_eq!(movetext(&game), expected);
    }
}

#[test]
fn a_refused_edit_changes_nothing() {
    let mut game = read_one("[PlyCount \"2\"]\n\n1. e4 e5 *");
    let (original, e4) = (game.clone(), game.mainline.moves[0]);
    for (edit, error) in [
        (Edit::Delete(path("3")), EditError::NoSuchNode(path("3"))),
        (Edit::AddMoves(path("2"), vec![Move::NULL, e4]), EditError::IllegalMove(e4)),
        (Edit::AddMoves(path("2"), vec![Move::NULL; limits::PLIES - 1]), EditError::TooLong),
    ] {
        assert_eq!((game.apply(edit), &game), (Err(error), &original));
    }
    game.apply(Edit::Delete(path("2"))).unwrap();
    assert_eq!(game.tags.get("PlyCount"), Some("1"));

    let mut at = path("0");
    for _ in 0..limits::NESTING {
        let position = game.node(&at).unwrap().position;
        game.apply(Edit::AddMoves(at.clone(), position.legal_moves()[..1].to_vec())).unwrap();
        at = game.apply(Edit::AddMoves(at, vec![Move::NULL])).unwrap();
    }
    game.apply(add(&game, &at.to_string(), "e4")).unwrap();
    assert_eq!(game.apply(add(&game, &at.to_string(), "d4")), Err(EditError::TooDeep));
}

/// Every sequence of moves that the tree holds.
fn sequences(game: &Game) -> std::collections::BTreeSet<Vec<Move>> {
    game.walk().map(|node| game.moves_to(&node.path).unwrap()).collect()
}

#[test]
fn random_edits_agree_with_a_set_of_move_sequences() {
    let mut rng = fastrand::Rng::with_seed(14);
    let mut game = read_one("1. e4 e5 (1... c5 (1... e6 2. d4) 2. Nf3) *");
    for _ in 0..400 {
        let node = rng.choice(game.walk().filter(|node| node.played.is_some()).collect::<Vec<_>>());
        let node = node.filter(|_| rng.u32(..8) > 0).unwrap_or_else(|| game.node(&path("0")).unwrap());
        let (at, mut moves, mut expected) = (node.path.clone(), game.moves_to(&node.path).unwrap(), sequences(&game));
        let edit = match rng.u32(..20) {
            0 if moves.len() > 1 => {
                expected.retain(|line| !line.starts_with(&moves));
                moves.pop();
                Edit::Delete(at)
            }
            1..4 => Edit::Promote(at),
            4..6 => Edit::MakeMainline(at),
            6 => Edit::AddComment(at, "Note".to_owned()),
            _ => {
                let m = rng.choice(node.position.legal_moves().into_iter().take(3).collect::<Vec<_>>());
                moves.extend(m);
                expected.insert(moves.clone());
                Edit::AddMoves(at, m.into_iter().collect())
            }
        };
        let place = game.apply(edit).unwrap();
        assert_eq!((game.moves_to(&place), sequences(&game)), (Some(moves), expected));
    }
    assert!(game.walk().count() > 50 && game.walk().map(|node| node.path).is_sorted());
    assert!(game.walk().all(|node| game.node(&node.path).unwrap().position == node.position));
    assert_eq!(read_one(&game.to_pgn(Notation::San)), game);
    let mut copy = read_one("1. h4 *");
    copy.apply(Edit::Merge(path("0"), game.mainline.clone())).unwrap();
    copy.apply(Edit::Delete(path("1"))).unwrap();
    assert_eq!(sequences(&copy), sequences(&game));
}
