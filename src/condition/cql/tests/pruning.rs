//! Random queries, run with every shortcut and with none.

use fastrand::Rng;

use super::{Cql, game};
use crate::query::{Found, Sources};
use crate::rules::{Role, Variant};
use crate::testing::{Scratch, random_games, text_input, to_pgn};
use crate::{Filter, Game, Notation, ReadOptions, SearchOptions};

/// In a rule, `%F` is any filter, `%S` a set, `%N` a number, `%C` a comparison and `%D` a digit.
#[rustfmt::skip]
const SIMPLE: &[&str] = &[
    "wtm", "btm", "check", "mate", "stalemate", "initial", "terminal", "castle", "enpassant", "%S", "%S", "not %S",
    "result 1-0", "result 1/2-1/2", "year %C 1953", "elo white %C 2600", "2600 %C elo", "player \"Lasker\"",
    "player black \"Tal\"", "event \"Blitz\"", "site \"ENG\"", "ply %C %D%D", "%D%D %C ply", "movenumber %C %D",
    "%N %C %D", "%D %C %N < %D", "%D < %N >= %D", "%S %C %D", "%N %C %N", "%S in %S", "A %C %D", "a <= %D", "[Aa] <= %D",
    "{A == %D a <= 2}", "{not [QRqr] [BNbn] <= 1 P %C 1 p < 2}", "{power A <= %D power a < %D}", "{[Kk] == 2 A < 3 a < 4}",
    "move from %S", "move previous capture %S", "move previous from %S", "move promote A", "move o-o", "--(castle)", "%S--", "[x]%S",
    "Pa-h2 >= %D", "pa-h5-7 > %D", "fen \"%P\"",
];
#[rustfmt::skip]
const COMPOUND: &[&str] = &[
    "{%F %F}", "{%F %F}", "{%F %F %F}", "{%F or %F}", "{%F and %F}", "not %F", "flipcolor %F", "reversecolor %F",
    "flipvertical %F", "{flipcolor count %F} %C 1", "find %F", "find <-- %F", "{find all %F} %C %D", "find 0 2 %F",
    "line --> %F --> %F", "line <-- %F <-- %F", "line --> %F * --> %F", "line --> %F --> . {1,9} --> %F ?",
    "line 2 9 nestban --> %F {+}", "path -- %F", "path %F -- %F + -- %F", "--(%F)", "if %F then %F",
    "if %F then %F else %F", "square x in %S {x attacks a %F}", "square all x in %S %F", "piece x in R find {not x %F}",
    "{v = %S %F v}", "{comment %N %F}", "{sort %N %F}", "parent : %F",
];
#[rustfmt::skip]
const SETS: &[&str] = &[
    "Q", "q", "[Rr]", "N", "P", "p", "Pe4", "Pe2", "pd5", "pa-c7", "Pa-h7", "pa-h2-3", "Kg-h1", "ka-h1-5", "_e1", "[Pp]d4",
    "(%S | %S)", "(%S & %S)", "(~%S)", "(%S attacks %S)", "(%S attackedby %S)", "(up 1 %S)", "(light %S)", "{pin}",
    "passedpawns", "(shifthorizontal Pa5)", "(between (%S %S))", "(move to . previous)",
];
const NUMBERS: &[&str] = &["(#%S)", "(power %S)", "(#%S - #%S)", "movenumber"];

fn expand(rule: &str, depth: u32, games: &[Game], rng: &mut Rng) -> String {
    let mut parts = rule.split('%');
    let mut text = parts.next().unwrap().to_owned();
    for part in parts {
        let mut one_of = |rules: &[&str]| expand(rng.choice(rules).unwrap(), depth.saturating_sub(1), games, rng);
        text += &match &part[..1] {
            "F" if depth > 0 => format!("{{{}}}", one_of(&[COMPOUND, &SIMPLE[..20]].concat())),
            "F" => format!("{{{}}}", one_of(SIMPLE)),
            "S" => one_of(SETS),
            "N" => one_of(NUMBERS),
            "C" => one_of(&["<", "<=", "==", "!=", ">=", ">"]),
            "D" => rng.u32(..10).to_string(),
            _ => {
                let (game, ply) = (rng.choice(games).unwrap(), rng.usize(..30));
                game.positions().take(ply + 1).last().unwrap().to_fen()
            }
        };
        text += &part[1..];
    }
    text
}

/// Random games, a third of which hurry to an ending, and some that random moves would never give.
fn games(rng: &mut Rng) -> Vec<Game> {
    let mut games = random_games(rng.u64(..), 45);
    for game in games.iter_mut().filter(|game| game.variant() == Variant::Chess).step_by(3) {
        let mut position = game.end();
        while game.mainline.moves.len() < 140 && position.has_legal_move() {
            let legal = position.legal_moves();
            let is_bold = |&played: &_| position.victim(played).is_some() || played.promotion() == Some(Role::Knight);
            let played =
                rng.choice(Vec::from_iter(legal.iter().copied().filter(is_bold))).or(rng.choice(legal)).unwrap();
            game.mainline.moves.push(played);
            position.play_unchecked(played);
        }
    }
    let special = [
        "1. f3 e5 2. g4 Qh4# 0-1",
        "1. Nf3 Nf6 2. g3 g6 3. Bg2 Bg7 4. O-O O-O 5. d4 *",
        "1. e4 a6 2. e5 d5 3. exd6 e6 4. Nf3 Qxd6 5. Be2 -- 6. O-O *",
        "[FEN \"k7/8/1K6/8/8/8/8/2Q5 w - - 0 1\"]\n\n1. Qc7 1/2-1/2",
        "[FEN \"8/8/8/8/8/p7/8/7R b - - 0 40\"]\n\n40... a2 41. Rh2 a1=Q *",
    ];
    games.extend(special.map(game));
    games.iter().map(|each| game(&each.to_pgn(Notation::San))).collect()
}

#[test]
fn pruned_searches_find_what_an_unpruned_one_does() {
    let mut rng = Rng::with_seed(20);
    let games = games(&mut rng);
    let (database, pgn) = (Scratch::with_games(&games, 20), to_pgn(&games));
    let (mut selective, mut ruled_out) = (0, 0);
    for round in 0..300 {
        let header = rng.choice(["", "", "", "", "cql(result 1-0)", "cql(matchcount 0 1)", "cql(matchcount 2 9)"]);
        let rule = SIMPLE.get(round).copied().unwrap_or_else(|| rng.choice(["%F", "%F %F"]).unwrap());
        let text = header.unwrap().to_owned() + &expand(rule, rng.u32(..3), &games, &mut rng);
        let [plain, pruned] = [false, true].map(|on| Cql::compile(&text, on).unwrap_or_else(|error| panic!("{error}")));
        let mut wanted = Vec::new();
        for (game, id) in games.iter().zip(1..) {
            let found = plain.matches(game).unwrap();
            assert_eq!(pruned.matches(game).unwrap(), found, "{text} in game {id}");
            wanted.extend(found.map(|found| (id, found.plies.first().copied())));
        }
        selective += usize::from((1..games.len()).contains(&wanted.len()));
        ruled_out += usize::from(!pruned.prerequisite().is_none());

        let filter = Filter::default().with_query(pruned);
        let mut hits = database.search(&filter, &SearchOptions::default()).unwrap();
        hits.sort_by_key(|hit| hit.id);
        assert_eq!(Vec::from_iter(hits.iter().map(|hit| (hit.id.0, hit.ply))), wanted, "{text}");
        if round % 8 == 0 {
            let mut sources = Sources::open([text_input(&pgn, None)], &ReadOptions::default()).unwrap();
            let (mut numbers, add) = (Vec::new(), |some: &mut Vec<u64>, found: Found| some.push(found.number));
            let keep = |some| {
                numbers.extend(some);
                Ok(())
            };
            sources.select(&filter, &()).unwrap().fold(add, keep).unwrap().check().unwrap();
            assert!(numbers.iter().eq(wanted.iter().map(|(id, _)| id)), "{text}");
        }
    }
    assert!(selective > 110 && ruled_out > 70, "{selective} {ruled_out}");
}

#[test]
fn a_search_stops_once_no_position_can_match() {
    let game = game(&format!("e4 e5 {}", "Nf3 Nf6 Ng1 Ng8 ".repeat(50)));
    for query in ["Pe2 check", "movenumber < 4 check", "flipcolor {pa-h7 == 8 mate}", "result 1-0 check", "Pe4"] {
        let mut moves = game.mainline().moves().iter().copied();
        Cql::parse(query).unwrap().search(game.tags(), game.start(), &mut |_| moves.next(), false).unwrap();
        assert!(moves.len() > 180, "{query}");
    }
}

#[test]
fn columns_and_the_index_are_asked_what_they_can_answer() {
    use crate::cql::Prerequisite::*;
    use crate::{Ending::Checkmate, Outcome};
    let of = |query| Cql::parse(query).unwrap().prerequisite().clone();
    assert_eq!(of("flipcolor {result 1-0 check}"), Any(vec![Result(Outcome::WhiteWins), Result(Outcome::BlackWins)]));
    assert_eq!(of("line --> check --> mate"), Ending(Checkmate));
    assert!(matches!(of("A == 3 R P a == 2 r"), Keys(keys) if keys.len() == 1));
    assert!(matches!(of("not [QRNqrn] B == 1 b == 1"), Keys(keys) if keys.len() == 81));
    assert!(of("mate or check").is_none() && of("not mate").is_none() && of("cql(matchcount 0) mate").is_none());
}
