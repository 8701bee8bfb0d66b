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
    let mut detour = opera("1. Nf3 Nf6 2. Ng1 Ng8 e4 e5 Nf3 d6 d4 Bg4");
    // Its later move numbers are now wrong, which is marked as a doubt.
    detour.mainline.notes.clear();
    for (copy, reason) in [
        (whole.clone(), "same moves"),
        (tagged(&whole, &[("White", "Paul Morphy"), ("Black", "Isouard,C"), ("Event", "Casual")]), "same moves"),
        (tagged(&whole, &[("White", "?"), ("Black", "?"), ("Date", "????.??.??")]), "same moves"),
        (cut(&whole, 20, "*"), "truncated"),
        (opera(OTHER_ORDER), "transposed"),
        (detour, "transposed"),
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
    assert_eq!((id, &kept.tags), (2, &tagged(&tagged(&whole, &extras[..3]), &extras[4..]).tags));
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

/// How many of some games `dedupe` leaves, which must be as many as `--skip-duplicates` lets in.
fn left(games: &[Game]) -> Vec<Game> {
    let (deduped, mut skipped) = (Scratch::with_games(games, 5000), Scratch::new());
    remove_duplicates(&deduped);
    import(&mut skipped, games, None, true);
    let [deduped, skipped] = [deduped, skipped].map(|scratch| stored(&scratch));
    assert_eq!(deduped.len(), skipped.len());
    [deduped, skipped].into_iter().flatten().map(|(_, game)| game).collect()
}

#[test]
fn anything_that_tells_two_games_apart_keeps_both() {
    let short = tagged(&cut(&opera(OPENING), 7, "1-0"), &[("Date", "2024.05.01")]);
    for (tag, a, b) in [
        ("Board", "1", "2"),
        ("Time", "10:00:00", "10:00:10"),
        ("TimeControl", "600", "600+5"),
        ("GameId", "AAAA", "BBBB"),
        ("AnyServersNumber", "7", "8"),
        ("Event", "Rated bullet game", "Rated blitz game"),
        ("Event", "Final, game 1", "Final, game 2"),
        ("Date", "01/02/2024", "03/04/2024"),
        ("WhiteElo", "1500", "1508"),
        ("Black", "Amberfish", "Amberfish dev"),
    ] {
        assert_eq!(left(&[a, b].map(|value| tagged(&short, &[(tag, value)]))).len(), 4, "{tag}");
    }
    let pairing = |white, black| tagged(&opera(OPENING), &[("White", white), ("Black", black)]);
    assert_eq!(left(&[pairing("Amberfish", "Amberfish B"), pairing("Amberfish B", "Amberfish")]).len(), 4);
    let timed = |clock| game(&format!("[White \"a\"][Black \"b\"] 1. e4 e5 {{[%clk {clock}]}} 1-0"));
    assert_eq!(left(&[timed("0:02:58"), timed("0:02:41")]).len(), 4);
    assert_eq!(left(&[timed("0:02:58"), timed("0:02:58.4")]).len(), 2);
}

#[test]
fn the_fuller_name_and_every_differing_value_are_kept() {
    let annotated = opera("1. e4 {Sharp.} e5 2. Nf3 d6 3. d4 Bg4");
    let annotated = tagged(&annotated, &[("White", "Morphy"), ("WhiteElo", "2690"), ("Source", "Sergeant")]);
    let plain = tagged(&opera(OPENING), &[("WhiteElo", "2700"), ("Source", "Lange")]);
    let kept = left(&[annotated, plain.clone(), plain]);
    assert_eq!(kept.len(), 2);
    for game in kept {
        let values =
            ["White", "WhiteElo", "OtherWhiteElo", "Source", "OtherSource"].map(|tag| game.tags.get(tag).unwrap());
        assert_eq!(values, ["Morphy, Paul", "2690", "2700", "Sergeant", "Lange"]);
        assert!(movetext(&game).contains("Sharp."));
    }
}

#[test]
fn a_corrected_copy_beats_one_in_doubt() {
    let corrected = opera(OPENING);
    let doubted = opera("1. e4 e5 2. Nf3 {Best. [%doubt also=\"Nc3\"]} d6 {[%doubt also=\"d5\"]} 3. d4 Bg4");
    for game in left(&[doubted.clone(), corrected.clone()]) {
        assert_eq!(game.mainline, opera("1. e4 e5 2. Nf3 {Best.} d6 3. d4 Bg4").mainline);
    }
    let misread = opera("1. e4 d6 {[%doubt also=\"e5\"]} 2. Nf3 e5 3. d4 Bg4");
    assert_eq!(survivor(&[misread.clone(), corrected.clone()]).1, corrected);
    assert_eq!(reasons(&[misread, cut(&corrected, 30, "1-0")]), ["? the shorter copy may be a correction"]);
    assert_eq!(survivor(&[doubted.clone(), tagged(&doubted, &[("Round", "1")])]).1.mainline, doubted.mainline);
}

#[test]
fn a_note_in_each_of_many_copies_is_kept_once() {
    let noted = |note: usize| opera(&format!("1. e4 {{note {}}} e5 2. Nf3 d6 3. d4 Bg4", note % 100));
    for game in left(&(0..200).map(noted).collect::<Vec<_>>()) {
        assert_eq!(game.mainline.notes.len(), 100);
    }
}

#[test]
fn a_copy_is_found_among_many_games_of_one_line() {
    let draw = cut(&opera(OPENING), 22, "1/2-1/2");
    let game = |number: usize, white: &str| {
        tagged(
            &draw,
            &[("White", white), ("Black", &format!("Rival {}", number % 3)), ("Round", &(number + 1).to_string())],
        )
    };
    let mut games: Vec<_> = (0..400).map(|number| game(number, "Morphy, Paul")).collect();
    games.extend([game(5, "Morphy,P"), game(390, "Paul Morphy")]);
    assert_eq!(left(&games).len(), 2 * 400);
}
