use std::collections::{BTreeMap, HashMap};

use super::*;
use crate::game::Edit;
use crate::query::Filter;
use crate::testing::{Scratch, random_games};

fn repertoire(text: &str) -> Repertoire {
    Repertoire::read(crate::testing::text_input(text, None), &ReadOptions::default(), &()).unwrap()
}

/// Some copies each of games given as White, Black and the movetext.
fn database(games: &[(usize, &str, &str, &str)]) -> Scratch {
    let mut text = String::new();
    for (copies, white, black, moves) in games {
        for _ in 0..*copies {
            text += &format!("[Round \"{}\"]\n[White \"{white}\"]\n[Black \"{black}\"]\n\n{moves}\n\n", text.len());
        }
    }
    let mut scratch = Scratch::new();
    scratch.import_text(&text, None);
    scratch
}

fn filter(filters: &[(&str, &str)]) -> Filter {
    filters.iter().fold(Filter::default(), |filter, (name, value)| filter.with(name, value).unwrap())
}

fn report(database: &Scratch, text: &str, filters: &[(&str, &str)]) -> RepertoireReport {
    database.repertoire_report(&repertoire(text), &filter(filters), &RepertoireOptions::default(), &()).unwrap()
}

fn gaps(report: &RepertoireReport) -> Vec<(String, u64, f64)> {
    let gap = |gap: &Gap| (format!("{} {}", gap.sequence.line, gap.reply.san), gap.figures.games, gap.chance);
    report.gaps.iter().map(gap).collect()
}

#[test]
fn random_repertoires_agree_with_a_replay_of_every_game() {
    let (games, mut rng) = (random_games(17, 400), fastrand::Rng::with_seed(17));
    let database = Scratch::with_games(&games, 150);
    for side in [Color::White, Color::Black, Color::White] {
        // Some chapters start in the middle of a game, and lie beyond positions that the repertoire lacks.
        let mut chapters: Vec<Game> = Vec::new();
        for _ in 0..25 {
            let model = &games[rng.usize(..games.len())];
            let moves = model.mainline().moves();
            let first = if rng.u32(..4) == 0 { rng.usize(..=moves.len()) } else { 0 };
            let start = model.positions().nth(first).unwrap();
            if chapters.last().is_none_or(|chapter| *chapter.start() != start) {
                chapters.push(Game::new(start));
            }
            let line = moves[first..].iter().copied().take(rng.usize(1..14)).collect();
            chapters.last_mut().unwrap().apply(Edit::AddMoves(NodePath::default(), line)).unwrap();
        }
        let mut given = HashMap::<Key, Vec<Move>>::new();
        for node in chapters.iter().flat_map(Game::walk) {
            given.entry(node.position.key()).or_default();
            given.entry(node.previous.key()).or_default().extend(node.played);
        }
        let (mut exits, mut unanswered) = (Vec::new(), BTreeMap::new());
        for (id, game) in (1..).zip(&games) {
            let (positions, moves): (Vec<_>, _) = (game.positions().collect(), game.mainline().moves());
            let Some(ply) = positions.iter().rposition(|at| given.contains_key(&at.key())) else { continue };
            let left = match positions[ply].turn() == side {
                _ if ply == moves.len() || given[&positions[ply].key()].is_empty() => Left::End,
                true => Left::Player,
                false => Left::Opponent,
            };
            exits.push((id, ply as u32, left));
            for (ply, (at, &m)) in positions.iter().zip(moves).enumerate() {
                let is_first = positions[..ply].iter().all(|earlier| earlier.key() != at.key());
                let is_answered = given.get(&at.after(m).key()).is_some_and(|moves| !moves.is_empty());
                if at.turn() != side && given.contains_key(&at.key()) && is_first && !is_answered {
                    *unanswered.entry((at.key(), m)).or_insert(0) += 1;
                }
            }
        }

        let (repertoire, options) =
            (Repertoire::new(chapters).unwrap(), RepertoireOptions { side: Some(side), ..Default::default() });
        let Study { report, chapters } =
            database.repertoire_study(&repertoire, &Filter::default(), &options, &()).unwrap();
        assert_eq!(Vec::from_iter(report.games.iter().map(|game| (game.id.0, game.ply, game.left))), exits);
        let found = report.gaps.iter().map(|gap| ((gap.sequence.end().key(), gap.reply.played), gap.figures.games));
        assert_eq!(BTreeMap::from_iter(found), unanswered);
        assert_eq!(report.exits.iter().map(|exit| exit.figures.games).sum::<u64>(), exits.len() as u64);
        assert!(unanswered.len() > 30 && report.gaps.is_sorted_by(|a, b| a.chance >= b.chance));
        for (before, after) in repertoire.chapters().iter().zip(&chapters) {
            assert!(before.walk().all(|node| after.node(&node.path).unwrap().position == node.position));
            let read_back = Game::from_pgn(&after.to_pgn(Notation::San), &()).unwrap();
            assert!(read_back.walk().map(|node| node.played).eq(after.walk().map(|node| node.played)));
        }
    }
}

#[test]
fn a_game_leaves_at_its_last_position_in_any_move_order() {
    let database = database(&[
        (1, "Me", "A", "1. Nf3 d5 2. d4 Nf6 3. Bf4 0-1"),
        (2, "Me", "A", "1. d4 d5 2. Nf3 c5 3. e3 1-0"),
        (1, "Me", "A", "1. d4 d5 2. Nf3 Nf6 3. c4 e6 1/2-1/2"),
        (1, "Me", "A", "1. d4 d5 2. Nf3 Nc6 3. Ng1 Nb8 4. e4 *"),
        (1, "A", "Me", "1. d4 d5 2. c4 1-0"),
    ]);
    let report = report(&database, "1. d4 d5 2. Nf3 Nf6 3. c4 *", &[("player", "Me")]);
    let games: Vec<_> = report.games.iter().map(|game| (game.ply, game.left)).collect();
    assert_eq!(games, [(4, Left::Player), (3, Left::Opponent), (3, Left::Opponent), (5, Left::End), (6, Left::Player)]);
    let Exit { sequence, played, expected, figures, latest, .. } = &report.exits[0];
    assert_eq!((&*sequence.line, &*played.as_ref().unwrap().san, &*expected[0].san), ("1. d4 d5 2. Nf3", "c5", "Nf6"));
    assert_eq!((figures.games, figures.score, &latest[..]), (2, Some(1.0), &[3.into(), 2.into()][..]));
    assert_eq!((report.subject, report.left.player.games), (Some(WhoseGames::Player), 2));
}

#[test]
fn a_gap_is_as_likely_as_its_replies_by_every_route_whatever_others_play_for_our_side() {
    let database = database(&[
        (6, "A", "B", "1. d4 Nf6 2. Bg5 *"),
        (1, "A", "B", "1. d4 e6 2. c4 Nf6 3. Nc3 Bb4 *"),
        (1, "A", "B", "1. c4 e6 2. Nc3 Nf6 3. d4 d5 *"),
        (3, "A", "B", "1. d4 f5 *"),
        (40, "A", "B", "1. Nf3 Nf6 2. Ng1 Ng8 *"),
        (1, "A", "B", "1. c4 Nf6 2. d4 e6 *"),
    ]);
    // 2... Nf6 is not written, and is answered by transposition.
    let report = report(&database, "1. d4 Nf6 (1... e6 2. c4) 2. c4 e6 3. Nc3 Bb4 4. e3 *", &[]);
    assert_eq!(gaps(&report), [("1. d4 Nf6 2. c4 e6 3. Nc3 d5".into(), 1, 0.35), ("1. d4 f5".into(), 3, 0.3)]);
}

#[test]
fn an_opponents_own_habits_rank_the_gaps() {
    let database = database(&[
        (20, "A", "B", "1. e4 c5 0-1"),
        (7, "A", "Karpov", "1. e4 c6 1-0"),
        (3, "A", "Karpov", "1. e4 e5 2. f4 0-1"),
        (10, "Karpov", "A", "1. e4 c5 1-0"),
    ]);
    let report = report(&database, "1. e4 e5 2. Nf3 *", &[("opponent", "Karpov")]);
    assert_eq!((report.subject, report.selected), (Some(WhoseGames::Opponent), 10));
    assert_eq!(gaps(&report), [("1. e4 c6".into(), 7, 0.578846), ("1. e4 c5".into(), 30, 0.173077)]);
    let replies = report.trees[0].tree[0].replies.iter();
    let replies: Vec<_> = replies.map(|it| (&*it.san, it.stats.figures.score, it.stats.in_repertoire)).collect();
    assert_eq!(replies, [("c6", Some(1.0), false), ("e5", Some(0.0), true)]);
    let wins =
        self::report(&database, "1. e4 e5 2. Nf3 *", &[("opponent", "Karpov"), ("colour", "white"), ("result", "win")]);
    assert_eq!(wins.selected, 7);
}

#[test]
fn two_own_moves_contradict_across_chapters_unless_one_is_a_warning() {
    let text = "1. d4 d5 2. c4 (2. e4? dxe4) e6 3. Nc3 *\n\n1. d4 e6 2. c4 d5 (2... -- 3. e4) 3. Nf3 *";
    let report = report(&database(&[(1, "A", "B", "1. d4 d5 2. c4 e6 3. Nf3 1-0")]), text, &[]);
    let [contradiction] = &report.contradictions[..] else { panic!("{:?}", report.contradictions) };
    let choices: Vec<_> = contradiction.choices.iter().map(|it| (&*it.line, it.chapter, it.figures.games)).collect();
    assert_eq!(choices, [("1. d4 d5 2. c4 e6 3. Nc3", 1, 0), ("1. d4 e6 2. c4 d5 3. Nf3", 2, 1)]);
}

#[test]
fn the_side_is_told_from_the_branches_then_from_what_is_said_then_from_the_ends() {
    let forks = "1. e4 (1. d4 d5) c5 2. Nf3 (2. c3 d5) d6 3. d4 (3. Bb5+) *";
    assert_eq!(repertoire(forks).side(Some(Color::White)), (Color::Black, false));
    assert_eq!(repertoire("1. e4 c5 *").side(Some(Color::White)), (Color::White, false));
    assert_eq!(repertoire("[Orientation \"black\"]\n\n1. e4 c5 2. Nf3 *").side(None), (Color::Black, false));
    assert_eq!(repertoire("1. e4 c5 *").side(None), (Color::Black, true));
    assert_eq!(repertoire("1. d4 d5 2. c4 (2. Nf3) *").side(None), (Color::White, true));
}

#[test]
fn a_study_has_figures_gaps_and_model_games_beside_its_own_notes() {
    let database = database(&[
        (1, "A", "Loser", "1. e4 e5 2. Nf3 d6 0-1"),
        (1, "Morphy", "B", "1. e4 e5 2. Nf3 Nc6 3. Bc4 1-0"),
        (2, "Tal", "Karpov", "1. e4 c6 2. d4 1/2-1/2"),
    ]);
    let (repertoire, options) =
        (repertoire("1. e4 e5 {Mine.} 2. Nf3 *"), RepertoireOptions { top: Some(1), ..Default::default() });
    let study = database.repertoire_study(&repertoire, &filter(&[("opponent", "Karpov")]), &options, &()).unwrap();
    let text = study.chapters[0].to_pgn(Notation::San);
    assert_eq!(
        text.split_once("\n\n").unwrap().1.trim().replace('\n', " "),
        "1. e4 e5 {Mine.} {2 games (50%), White scores 50%} (1... c6 {Gap, to be met in 70.0% of games. 2 games (50%), \
         White scores 50%. Karpov: 2 games (100%), White scores 50%} 2. d4 {Model game: Tal - Karpov, 1/2-1/2 (id 3)} \
         {Latest game: Tal - Karpov, 1/2-1/2 (id 4)}) 2. Nf3 {End of the repertoire} 2... Nc6 3. Bc4 {Model game: Morphy \
         - B, 1-0 (id 2)} *"
    );
}

#[test]
fn playing_a_move_that_is_only_a_warning_leaves_the_repertoire() {
    let text = "1. e4 e5 2. Nf3 (2. Bc4?! Nc6 3. Nf3) Nc6 3. Bc4 Nd4 4. Nxd4 (4. Nxe5? Qg5 5. Nxf7 Qxg2) exd4 *";
    let database = database(&[
        (1, "Me", "A", "1. e4 e5 2. Nf3 Nc6 3. Bc4 Nd4 4. Nxe5 Qg5 5. Nxf7 Qxg2 6. Rf1 0-1"),
        (1, "Me", "A", "1. e4 e5 2. Nf3 Nc6 3. Bc4 Nd4 4. Nxe5 Nf6 0-1"),
        (1, "Me", "A", "1. e4 e5 2. Bc4 Nc6 3. Nf3 Be7 1-0"),
    ]);
    let report = report(&database, text, &[("player", "Me"), ("colour", "white")]);
    assert_eq!([report.left.player.games, report.left.opponent.games, report.left.end.games], [2, 1, 0]);
    let Exit { played, expected, .. } = &report.exits[0];
    assert_eq!((&*played.as_ref().unwrap().san, &*expected[0].san), ("Nxe5", "Nxd4"));
    assert_eq!(Vec::from_iter(report.games.iter().map(|game| game.ply_before_warning)), [Some(6), Some(6), None]);
    assert_eq!(Vec::from_iter(report.gaps.iter().map(|gap| &*gap.reply.san)), ["Be7"]);
}

#[test]
fn a_name_means_one_person() {
    let database = database(&[
        (2, "Tal, Mihail", "Polgar, Judit", "1. e4 c5 *"),
        (3, "Shaked, Tal", "Polgar, Sofia", "1. e4 e6 *"),
    ]);
    let report = report(&database, "1. e4 *", &[("player", "Tal")]);
    assert_eq!((report.selected, &*report.names[0].asked), (2, "Tal"));
    let against = |name| {
        let filter = filter(&[("opponent", name)]);
        database.repertoire_report(&repertoire("1. e4 *"), &filter, &RepertoireOptions::default(), &())
    };
    assert!(matches!(against("Polgar"), Err(Error::AmbiguousName { .. })));
    assert_eq!(["Sofia Polgar", "Polgar*"].map(|name| against(name).unwrap().selected), [3, 5]);
}
