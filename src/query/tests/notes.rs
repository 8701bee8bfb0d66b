//! The filters that look into side lines, comments and glyphs.

use super::files::filter;
use super::*;
use crate::game::Note;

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
        "1. e4 {R\u{e9}ti's\nchoice [%clk 0:01:00]} e5 (1... d5?? 2. exd5 {A free pawn}) 2. Nf3 *\n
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
        (&[("comment", "RETI choice")], &["1 comment@1"]),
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

const WORDS: [&str; 9] = ["Réti's", "reti", "O'Kelly", "defence", "king-side", "king", "side", "Hübner", "a*b"];

/// Gives a game some side lines, comments and glyphs near its start, where games meet.
fn annotate(rng: &mut Rng, game: &mut Game) {
    for _ in 0..rng.usize(..6) {
        let nodes: Vec<_> = game.walk().map(|node| (node.path, node.position)).collect();
        let (path, position) = nodes[rng.usize(..nodes.len().min(8))].clone();
        game.apply(crate::game::Edit::AddMoves(path, crate::rules::tests::random_moves(rng, position, 12))).unwrap();
        let note = match rng.u32(..5) {
            0 => Note::Nag(rng.u8(1..3)),
            1 => Note::Comment("[%doubt e4] [%clk 0:00:01]".to_owned()),
            _ => Note::Comment(format!("{} {}.", rng.choice(WORDS).unwrap(), rng.choice(WORDS).unwrap())),
        };
        let last = game.mainline.moves.len();
        game.mainline.annotate(last, note);
    }
}

/// Holds the index against the games themselves, and returns how many questions had an answer.
fn assert_notes_agree(scratch: &Scratch, games: &[Game]) -> usize {
    let mut filters: Vec<_> =
        ["reti", "retis", "kelly", "defense", "king-side", "side king", "huebner", "hub*", "b", "clk"]
            .map(|words| filter(&[("comment", words)]))
            .into();
    filters.extend([
        filter(&[("nag", "!")]),
        filter(&[("nag", "?"), ("invert", "true")]),
        filter(&[("marked", "doubt")]),
    ]);
    let asked = games.iter().flat_map(|game| game.walk().filter(|node| !node.path.is_mainline())).step_by(97);
    filters.extend(asked.map(|node| filter(&[("variations", "true")]).with_position(node.position)));
    filters.push(filter(&[("material", "KQRRBBNNPPPPPPPPvKQRRBBNNPPPPPPP"), ("variations", "true")]));
    let answered = filters.iter().filter(|filter| {
        let (condition, origin) = (filter.condition().unwrap(), crate::condition::Origin { source: "", number: 0 });
        let expected = (1..).zip(games).filter(|(_, game)| condition.holds(game, origin).unwrap()).map(|(id, _)| id);
        let found = Selection::new(scratch, filter, &()).unwrap().ids().unwrap();
        assert_eq!(found, Vec::from_iter(expected), "{filter:?}");
        !found.is_empty()
    });
    answered.count()
}

#[test]
fn searches_of_notes_agree_with_a_plain_walk_through_edits_and_undos() {
    for (seed, spare_bits) in [(40, 3), (41, -6)] {
        let (mut rng, mut games) = (Rng::with_seed(seed), random_games(seed, 120));
        games.iter_mut().for_each(|game| annotate(&mut rng, game));
        let mut scratch = Scratch::new();
        (scratch.tuning.patch_cost, scratch.tuning.spare_bits) = (1, spare_bits);
        scratch.import_text(&crate::testing::to_pgn(&games), None);
        let mut earlier = Vec::new();
        for _ in 0..3 {
            assert!(assert_notes_agree(&scratch, &games) > 20);
            earlier.push(games.clone());
            let mut plan = crate::Plan::new(&scratch, "edit", "").unwrap();
            for index in rng.choose_multiple(0..games.len(), 10) {
                let (id, game) = (index as u64 + 1, &mut games[index]);
                let revision = crate::Revision::of(&scratch.game_at(id).unwrap());
                game.mainline.notes.clear();
                annotate(&mut rng, game);
                plan.replace(id.into(), revision, game).unwrap();
            }
            scratch.apply(plan, &()).unwrap();
            scratch.assert_sound();
        }
        while let Some(games) = earlier.pop() {
            scratch.undo(&()).unwrap();
            assert_notes_agree(&scratch, &games);
        }
    }
}

#[test]
fn a_link_is_found_through_the_index() {
    let mut scratch = Scratch::new();
    let game = |tag: &str, value: &str| format!("[{tag} \"{value}\"]\n\n1. e4 *\n\n");
    let links = [
        ("Site", "https://example.org/aB1"),
        ("Link", "https://example.org/aB1"),
        ("Site", "https://example.org/aB12"),
    ];
    scratch.import_text(&links.map(|(tag, value)| game(tag, value)).concat(), None);
    for (asked, expected) in [
        ("site=HTTPS://example.org/ab1", &["1"][..]),
        ("Link=https://example.org/aB1", &["2"]),
        ("Site=https://example.org/aB1*", &["1", "3"]),
        ("Site=https://example.org/", &[]),
    ] {
        assert_eq!(places(&scratch, &[("tag", asked)]), expected, "{asked}");
    }
}
