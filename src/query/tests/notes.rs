//! The filters that look into side lines, comments and glyphs.

use super::files::filter;
use super::*;

/// Those that the reference in `reference.rs`, whose games have no notes, leaves to this file.
pub(super) const FILTERS: [&str; 4] = ["variations", "comment", "nag", "marked"];

/// Each hit as `ID FILTER@PATH...`.
fn places(scratch: &Scratch, given: &[(&str, &str)]) -> Vec<String> {
    let describe = |hit: &Hit| {
        hit.matches.iter().fold(hit.id.to_string(), |text, place| format!("{text} {}@{}", place.filter, place.path))
    };
    scratch.search(&filter(given), &SearchOptions::default()).unwrap().iter().map(describe).collect()
}

#[test]
fn a_hit_says_where_each_filter_holds() {
    let mut scratch = Scratch::new();
    scratch.import_text(
        "1. e4 {R\u{e9}ti's choice [%clk 0:01:00]} e5 (1... d5?? 2. exd5 {A free pawn}) 2. Nf3 *\n
         1. e4 d5 2. exd5 {[%doubt exd5]} Qxd5 *\n
         1. d4 {Free play} d5 {for a pawn} *",
        None,
    );
    let (pawn_up, on) = (("material", "KQRRBBNNPPPPPPPPvKQRRBBNNPPPPPPP"), "true");
    for (given, expected) in [
        (&[("moves", "e4 d5")][..], &["2 position@2"][..]),
        (&[("moves", "e4 d5"), ("variations", on)], &["1 position@2.1.1", "2 position@2"]),
        (&[pawn_up, ("pattern", "Pe4")], &["2 pattern@1 material@3"]),
        (&[pawn_up, ("pattern", "Pe4"), ("together", on)], &[]),
        (&[pawn_up, ("pattern", "Pd5"), ("together", on), ("variations", on)], &["1 together@2.1.2", "2 together@3"]),
        (&[("comment", "RETI")], &["1 comment@1"]),
        (&[("comment", "pawn free")], &["1 comment@2.1.2", "3 comment@1"]),
        (&[("comment", "paw")], &[]),
        (&[("comment", "clk")], &[]),
        (&[("comment", "pla*")], &["3 comment@1"]),
        (&[("nag", "??")], &["1 nag@2.1.1"]),
        (&[("nag", "$4"), ("invert", on)], &["2", "3"]),
        (&[("marked", "doubt")], &["2 marked@3"]),
        (&[("marked", "repair")], &[]),
    ] {
        assert_eq!(places(&scratch, given), expected, "{given:?}");
    }
}

#[test]
fn a_search_of_side_lines_agrees_with_a_plain_walk() {
    let (mut rng, mut games) = (Rng::with_seed(40), random_games(40, 120));
    for game in games.iter_mut().step_by(2) {
        for _ in 0..4 {
            let nodes: Vec<_> = game.walk().map(|node| (node.path, node.position)).collect();
            let (path, position) = nodes[rng.usize(..nodes.len().min(8))].clone();
            game.apply(crate::game::Edit::AddMoves(path, crate::rules::tests::random_moves(&mut rng, position, 6)))
                .unwrap();
        }
    }
    let scratch = Scratch::with_games(&games, 50);
    let keys: Vec<Vec<_>> = games.iter().map(|game| game.walk().map(|node| node.position.key()).collect()).collect();
    let asked = games.iter().flat_map(|game| game.walk().filter(|node| !node.path.is_mainline())).step_by(23);
    let checked = asked.inspect(|node| {
        let filter = filter(&[("variations", "true")]).with_position(node.position);
        let expected = keys.iter().filter(|keys| keys.contains(&node.position.key())).count();
        assert_eq!(scratch.count(&filter).unwrap(), expected as u64, "{}", node.position.to_fen());
    });
    assert!(checked.count() > 30);
}
