use super::*;
use crate::notation::{Notation, pgn};

const OPENING: &str = "1. e4 e5 2. Nf3 d6 3. d4 Bg4";
const OTHER_ORDER: &str = "1. e4 d6 2. Nf3 e5 3. d4 Bg4";

/// The Opera game, of 33 plies, with an opening of the test's choice.
fn opera(opening: &str) -> Game {
    game(&format!(
        "[Event \"Paris Opera\"][Site \"Paris\"][Date \"1858.??.??\"][White \"Morphy, Paul\"][Black \"Isouard, Count\"]
         [Result \"1-0\"] {opening} 4. dxe5 Bxf3 5. Qxf3 dxe5 6. Bc4 Nf6 7. Qb3 Qe7 8. Nc3 c6 9. Bg5 b5 10. Nxb5 cxb5
         11. Bxb5+ Nbd7 12. O-O-O Rd8 13. Rxd7 Rxd7 14. Rd1 Qe6 15. Bxd7+ Nxd7 16. Qb8+ Nxb8 17. Rd8# 1-0"
    ))
}

fn cut(game: &Game, plies: usize, result: &str) -> Game {
    let mut game = tagged(game, &[("Result", result)]);
    game.mainline.moves.truncate(plies);
    game
}

fn reasons(games: &[Game]) -> Vec<String> {
    remove_duplicates(&Scratch::with_games(games, 100))
}

fn survivor(games: &[Game]) -> (Id, Game) {
    let scratch = Scratch::with_games(games, 100);
    remove_duplicates(&scratch);
    <[_; 1]>::try_from(stored(&scratch)).unwrap()[0].clone()
}

fn movetext(game: &Game) -> String {
    let mut text = String::new();
    pgn::write_moves(&mut text, game, Notation::San);
    text
}

#[test]
fn each_kind_of_copy_is_found() {
    let whole = opera(OPENING);
    for (copy, reason) in [
        (whole.clone(), "same moves"),
        (tagged(&whole, &[("White", "Paul Morphy"), ("Black", "Isouard,C"), ("Event", "Casual")]), "same moves"),
        (tagged(&whole, &[("White", "?"), ("Black", "?"), ("Date", "????.??.??")]), "same moves"),
        (cut(&whole, 20, "*"), "truncated"),
        (opera(OTHER_ORDER), "transposed"),
        (opera("1. Nf3 Nf6 2. Ng1 Ng8 e4 e5 Nf3 d6 d4 Bg4"), "transposed"),
        (cut(&opera(OTHER_ORDER), 28, "1-0"), "transposed and truncated"),
    ] {
        assert_eq!(reasons(&[copy, whole.clone()]), [reason]);
    }
}

#[test]
fn different_games_with_the_same_moves_stay() {
    let whole = opera(OPENING);
    let draw = tagged(&cut(&whole, 22, "1/2-1/2"), &[("Round", "1")]);
    let online = |page| tagged(&cut(&whole, 9, "1-0"), &[("Site", page)]);
    let nameless = tagged(&whole, &[("White", "?"), ("Black", "?")]);
    let simul = tagged(&whole, &[("Black", "NN")]);
    for pair in [
        [whole.clone(), tagged(&whole, &[("Black", "Brunswick, Duke")])],
        [whole.clone(), tagged(&whole, &[("White", "Morphy, Ernest")])],
        [whole.clone(), cut(&whole, 19, "*")],
        [whole.clone(), draw.clone()],
        [draw.clone(), tagged(&draw, &[("Round", "3")])],
        [draw.clone(), tagged(&draw, &[("Date", "1859.??.??")])],
        [draw.clone(), tagged(&draw, &[("Round", "?"), ("Event", "Regence")])],
        [draw.clone(), tagged(&draw, &[("Site", "?"), ("Event", "Regence")])],
        [draw.clone(), tagged(&draw, &[("Site", "London"), ("Event", "?")])],
        [online("https://example.org/a"), online("https://example.org/b")],
        [nameless.clone(), cut(&nameless, 30, "*")],
        [simul.clone(), whole.clone()],
        [simul.clone(), cut(&simul, 30, "1-0")],
        [game("{One chapter.} *"), game("{Another.} *")],
    ] {
        assert_eq!(reasons(&pair), [""; 0], "{pair:?}");
    }
}

#[test]
fn doubt_is_reported_and_removes_nothing() {
    let whole = opera(OPENING);
    let round = |round| tagged(&whole, &[("Round", round)]);
    assert_eq!(reasons(&[round("6.1"), round("6.2")]), ["? the rounds differ"]);
    assert_eq!(reasons(&[round("6.1"), round("06")]), ["same moves"]);
    assert_eq!(reasons(&[round("1"), round("2"), whole.clone()])[1], "? it fits more than one game");
    let draws = [cut(&whole, 22, "1/2-1/2"), cut(&whole, 30, "1/2-1/2")];
    assert_eq!(reasons(&draws), ["? a short draw with no round or day may be another game"]);
    // A vague copy must not be the bridge between two games.
    let short = [cut(&round("1"), 30, "*"), cut(&round("2"), 30, "*"), whole];
    assert_eq!(reasons(&short), ["truncated", "? it contradicts another copy"]);
}

#[test]
fn the_longest_copy_takes_what_the_others_know() {
    let annotated = cut(&opera("{Start.} 1. e4! e5 (1... c5) 2. Nf3 d6 3. d4 Bg4 {Weak.}"), 24, "1-0");
    let extras =
        [("Date", "1858.11.02"), ("Round", "1"), ("WhiteElo", "2690"), ("PlyCount", "24"), ("Site", "Paris FRA")];
    let whole = tagged(&opera("1. e4 e5 2. Nf3 d6 {Solid.} 3. d4 Bg4 {Weak.}"), &[("WhiteElo", "")]);
    let (id, kept) = survivor(&[tagged(&annotated, &extras), whole.clone()]);
    assert_eq!((id, &kept.tags), (2, &tagged(&whole, &extras[..3]).tags));
    assert_eq!(kept.mainline, opera("{Start.} 1. e4! e5 (1... c5) 2. Nf3 d6 {Solid.} 3. d4 Bg4 {Weak.}").mainline);
}

#[test]
fn notes_on_another_move_order_become_a_variation() {
    let ours = opera("1. e4 {a} e5 {b} 2. Nf3 {c} d6 3. d4 Bg4");
    let (_, kept) = survivor(&[ours, opera("1. e4 d6 {Modest.} 2. Nf3 e5 3. d4 Bg4 {Weak.}")]);
    assert_eq!(
        movetext(&kept),
        movetext(&opera("1. e4 {a} e5 {b} (1... d6 {Modest.}) 2. Nf3 {c} d6 3. d4 Bg4 {Weak.}"))
    );
}

#[test]
fn many_copies_of_many_look_alikes() {
    let draw = cut(&opera(OPENING), 6, "1/2-1/2");
    let rounds: Vec<_> = (1000..1600).map(|round| tagged(&draw, &[("Round", &round.to_string())])).collect();
    assert_eq!(remove_duplicates(&Scratch::with_games(&[&rounds[..], &rounds].concat(), 2000)).len(), 600);
}

#[test]
fn an_import_skips_exact_copies_and_keeps_their_notes() {
    let (mut scratch, plain) = (Scratch::new(), opera(OPENING));
    let first = import(&mut scratch, &[plain.clone(), opera("1. e4 {a} e5 2. Nf3 d6 3. d4 Bg4")], None, true);
    assert_eq!((first.imported, first.skipped, first.merged), (1, 1, 1));
    let others = [cut(&plain, 30, "*"), tagged(&plain, &[("Black", "Brunswick, Duke")])];
    let copies = [tagged(&plain, &[("White", "Morphy,P")]), opera("1. e4 e5 {b} 2. Nf3 d6 3. d4 Bg4")];
    let second = import(&mut scratch, &[copies, others.clone()].concat(), None, true);
    assert_eq!((second.imported, second.skipped, second.duplicates, second.merged), (2, 2, 2, 1));
    let [truncated, other] = others;
    assert_eq!(stored(&scratch), [(1, opera("1. e4 {a} e5 {b} 2. Nf3 d6 3. d4 Bg4")), (2, truncated), (3, other)]);
    scratch.assert_sound();
}

#[test]
fn an_import_skips_copies_of_its_own_earlier_batches() {
    let mut games = crate::testing::random_games(5, 1200);
    games.iter_mut().enumerate().for_each(|(round, game)| game.tags.set("Round", &round.to_string()));
    let annotated: Vec<_> = games.iter().map(|game| tagged(game, &[("Annotator", "A")])).collect();
    let named = |game: &&Game| game.tags.get("White") != Some("?") && game.tags.get("Black") != Some("?");
    let [plain, annotated] = [games, annotated].map(|games| games.iter().filter(named).cloned().collect::<Vec<_>>());
    let mut scratch = Scratch::new();
    assert_eq!(import(&mut scratch, &[&plain[..], &annotated].concat(), None, true).merged, plain.len() as u64);
    assert!(stored(&scratch).iter().map(|(_, game)| game).eq(&annotated));
    scratch.assert_sound();
}

#[test]
fn a_finished_game_does_not_take_an_unfinished_copys_termination() {
    let whole = opera(OPENING);
    let ended = |result, how| survivor(&[whole.clone(), tagged(&cut(&whole, 24, result), &[("Termination", how)])]).1;
    assert_eq!(ended("*", "Unterminated").tags.get("Termination"), None);
    assert_eq!(ended("1-0", "Normal").tags.get("Termination"), Some("Normal"));
}
