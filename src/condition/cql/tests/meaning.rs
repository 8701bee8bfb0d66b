//! What each filter means, with the values worked out from the board.

use super::{Cql, game, matches, plies};

/// The rook on e8 pins the knight on e3, and the bishop pins the other knight to that rook.
const POSITION: &str = r#"[White "Tal, Mikhail"]
[Black "Botvinnik, Mikhail"]
[Event "World Championship"]
[Site "Moscow"]
[Date "1960.03.15"]
[Result "1-0"]
[WhiteElo "2700"]
[FEN "4r1k1/5pp1/2n4p/1B6/3P4/2P1N3/2P3PP/R3K2R w KQ - 0 30"]

1-0"#;

/// En passant at ply 5, a promotion at 9, and castling at 12 and 15.
const GAME: &str = "1. e4 d5 2. e5 f5 3. exf6 Nc6 4. fxg7 Be6 5. gxh8=N Qd6 6. Nf3 O-O-O 7. Bb5 Qb4 8. O-O Qxb5 1-0";

#[track_caller]
fn assert_values(cases: &[(&str, &str)]) {
    let position = game(POSITION);
    for (filter, value) in cases {
        let comments = matches(&format!("cql(quiet) comment({{{filter}}})"), &position).unwrap().comments;
        assert_eq!(comments, [(0, value.to_string())], "{filter}");
    }
}

#[track_caller]
fn assert_plies(cases: &[(&str, &[usize])]) {
    let game = game(GAME);
    for (query, wanted) in cases {
        assert_eq!(plies(query, &game), *wanted, "{query}");
    }
}

#[test]
fn designators_and_operators_on_sets() {
    assert_values(&[
        ("[RK]a-h1", "[a1,e1,h1]"),
        ("ac6", "c6"),
        ("[p_]g6-7", "[g6,g7]"),
        ("P[a1,c2-4]", "[c2,c3]"),
        ("♖♔a-e1", "[a1,e1]"),
        ("#.", "64"),
        ("#_", "48"),
        ("B | N & e3 | k & e3", "[e3,b5]"),
        ("~P & A & a-d1-8", "[a1,b5]"),
        ("N in A", "<true>"),
        ("Q in a", "<true>"),
        ("A in [PN]", "<false>"),
        ("light [Bn] | dark R", "[a1,b5,c6]"),
        ("power A", "21"),
        ("power [rk] | N", "8"),
    ]);
}

#[test]
fn numbers_and_comparisons() {
    assert_values(&[
        ("2 + 3 * 4 - 1", "13"),
        ("-7 / 2", "-3"),
        ("-7 % 2", "-1"),
        ("1 / 0", "<false>"),
        ("1 / 0 < 5", "<false>"),
        ("#P + #p", "8"),
        ("Pa5 == 0", "0"),
        ("N == n", "<false>"),
        ("#N == #n", "1"),
        ("N == Ne1-8", "<true>"),
        ("4 <= P < 7", "4"),
        ("4 <= p < 7", "<false>"),
        ("P > 2", "5"),
        ("P != 5", "<false>"),
        ("movenumber", "1"),
        ("ply", "0"),
        ("not wtm or btm and check", "<false>"),
        ("wtm or btm and check", "<true>"),
        ("if btm then check", "<true>"),
        ("if wtm then K else k", "e1"),
        ("check K", "[]"),
    ]);
}

#[test]
fn attacks_pins_and_rays() {
    assert_values(&[
        ("A attacks d1", "[a1,e1,e3]"),
        ("A->d1", "[a1,e1,e3]"),
        ("A attackedby N", "[c2,g2]"),
        (".<-Pd4", "[c5,e5]"),
        ("(a attacks A) attacks N", "e8"),
        ("r->N->K", "e8"),
        ("K<-N<-r", "e1"),
        ("A->a->a", "b5"),
        ("pin", "e3"),
        ("pin from a", "e8"),
        ("pin to r", "e8"),
        ("pin through n to _", "c6"),
        ("pin from Rh1 to a", "[]"),
        ("ray (r N K)", "e1"),
        ("ray up (r N K)", "[]"),
        ("ray orthogonal (K R)", "[a1,h1]"),
        ("xray (B n r)", "e8"),
        ("xray (K N r)", "[]"),
        ("between (B r)", "[c6,d7]"),
        ("between (B k)", "[]"),
        ("up 1 3 K", "[e2,e3,e4]"),
        ("up 2 K", "e3"),
        ("left B", "a5"),
        ("diagonal 1 K", "[d2,f2]"),
        ("horizontal 0 1 k", "[f8,g8,h8]"),
        ("up -1 k", "g7"),
    ]);
}

#[test]
fn pawns_tags_and_placements() {
    assert_values(&[
        ("doubledpawns", "[c2,c3]"),
        ("passedpawns", "[c2,c3,d4]"),
        ("isolatedpawns", "[]"),
        ("connectedpawns == [Pp]", "<true>"),
        (r#"fen "4r1k1/5pp1/2n4p/1B6/3P4/2P1N3/2P3PP/R3K2R b - - 0 1""#, "<true>"),
        (r#"fen "4r1k1/5pp1/2n4p/1B6/3P4/2P1N3/2P3PP/R3K3""#, "<false>"),
        ("result 1-0", "<true>"),
        ("year", "1960"),
        ("elo white", "2700"),
        ("elo black < 3000", "<false>"),
        ("elo", "2700"),
        (r#"player white "Tal""#, "<true>"),
        (r#"player white "tal""#, "<false>"),
        (r#"player "otvin""#, "<true>"),
        (r#"event "Champ" site "cow""#, "<true>"),
    ]);
}

#[test]
fn variables_and_iteration() {
    assert_values(&[
        ("x = Q  #x", "0"),
        ("x = elo black  wtm", "<false>"),
        ("x = power a  x + 1", "12"),
        ("square x in P x attackedby P", "d4"),
        ("square all x in P x in a-h2-4", "<true>"),
        ("square all x in Q check", "<true>"),
        ("piece x in a-h1 x attacks h2", "h1"),
        ("x∊P x←K", "[]"),
    ]);
    assert_plies(&[
        ("piece x in P find {x & Nh8}", &[0, 1, 2, 3, 4, 5, 6, 7, 8]),
        ("square x in Pe2 find {x & Nh8}", &[]),
        ("piece x in Bf1 find {terminal not x}", &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]),
        ("initial piece x in ra8 find x & d8", &[0]),
        ("initial piece x in pf7 find {ply == 5 not x}", &[0]),
    ]);
}

#[test]
fn transforms_rewrite_the_query() {
    assert_values(&[
        ("flipcolor Kg1", "g8"),
        ("reversecolor K", "g8"),
        ("reversecolor up 1 K", "g7"),
        ("reversecolor dark N", "c6"),
        (r#"reversecolor {btm result 0-1 player black "Tal" elo black}"#, "2700"),
        ("flipvertical a1", "[a1,h1]"),
        ("fliphorizontal a1", "[a1,a8]"),
        ("rotate90 b1", "[b1,h2,a7,g8]"),
        ("#flip b1", "8"),
        ("flip count Ra1", "2"),
        ("flipcolor count P", "2"),
        ("shifthorizontal {Pa2 Pb2}", "h2"),
        ("shiftvertical {Pa2 Pa3}", "[]"),
        ("shift {Pa2 Pa3}", "c3"),
        ("shift count K", "1"),
        ("shiftvertical count a1-8", "1"),
        ("shift count {a1 a8}", "8"),
    ]);
}

#[test]
fn moves_in_both_spellings() {
    assert_plies(&[
        ("move from P to e4", &[0]),
        ("move previous from P to e4", &[1]),
        ("move capture .", &[4, 6, 8, 15]),
        ("move capture f5", &[4]),
        ("move to f5 capture .", &[]),
        ("move previous capture r", &[9]),
        ("move enpassant", &[4]),
        ("move promote [rn]", &[8]),
        ("move promote Q", &[]),
        ("move castle", &[11, 14]),
        ("move o-o", &[14]),
        ("move from r", &[]),
        ("move from k to c8", &[11]),
        ("move to . from N == f3", &[10]),
        ("move capture . enpassant == f5", &[4]),
        ("not move", &[16]),
        ("initial move legal count == 20", &[0]),
        ("ply == 8  move legal from g7 count == 2", &[8]),
        ("move legal enpassant", &[4]),
        ("P--e4", &[0]),
        ("[x]", &[4, 6, 8, 15]),
        ("P[x]f5", &[4]),
        ("P[x]f6", &[]),
        ("--=N", &[8]),
        ("P×r=N(Nh8)", &[8]),
        ("r--d8", &[11]),
        ("r--c8", &[]),
        ("--(castle)", &[11, 14]),
        ("castle", &[12, 15]),
        ("o-o-o", &[12]),
        ("enpassant", &[5]),
    ]);
}

#[test]
fn lines_are_patterns_of_positions() {
    assert_plies(&[
        ("line --> Pe5 --> Pf6", &[4]),
        ("line <-- Pf6 <-- Pe5", &[5]),
        ("line --> terminal --> .", &[]),
        ("line --> Pg7 + --> Nh8", &[7, 8]),
        ("line --> Pf6 --> Pf6 ? --> Pg7", &[5, 6]),
        ("line --> Pe4 --> . * --> Pg7 --> Pg7", &[1, 2]),
        ("line --> Pe4 --> . {3} --> Pf6", &[1, 2]),
        ("line --> Pe4 --> . {,2} --> Pf6", &[2]),
        ("line --> Pe4 --> . {1,2} --> Pf6", &[2]),
        ("line --> Pe4 --> . {1 2} --> Pf6", &[2]),
        ("line --> Pe4 --> . {6,} --> Pg7", &[1]),
        ("line --> (move capture . --> .){3}", &[4]),
        ("{line --> Nh8 {+}} == 7", &[10]),
        ("line 6 7 --> Nh8 {*}", &[10, 11]),
        ("line nestban --> Nh8 +", &[9]),
        ("line singlecolor --> move capture . {3}", &[4]),
        ("line --> {move from P to e4  move from p to d5}", &[]),
    ]);
}

#[test]
fn paths_are_patterns_of_moves() {
    assert_plies(&[
        ("path P--e5 p--f5 P[x]p enpassant", &[2]),
        ("path Pe2 -- Pe4", &[0]),
        ("{path -- Nh8 +} == 8", &[8]),
        ("path (P[x] --){3}", &[4]),
        ("path -- Nh8\n\nnot Nh8", &[8]),
        ("path -- Nh8\nnot Nh8", &[]),
        ("⊢ ♙×♟ ―― ♙×♜", &[6]),
    ]);
}

#[test]
fn find_looks_through_the_game() {
    assert_plies(&[
        ("find Pe4", &[0, 1, 2]),
        ("find <-- o-o", &[15, 16]),
        ("find all castle == 1", &[13, 14, 15]),
        ("find all castle < 1", &[]),
        ("find 0 0 castle", &[16]),
        ("movenumber == 2", &[2, 3]),
    ]);
}

#[test]
fn the_header_chooses_games() {
    let game = game(GAME);
    for (header, is_chosen) in
        [("result 1-0", true), ("result 0-1", false), ("matchcount 2", true), ("matchcount 3 9", false)]
    {
        assert_eq!(matches(&format!("cql({header}) castle"), &game).is_some(), is_chosen, "{header}");
    }
    assert!(matches("cql(matchcount 0 result 1-0) mate", &game).is_some());
    assert!(matches("cql(matchcount 0 result 0-1) mate", &game).is_none());
    assert_eq!(plies("\u{feff}/* a */ cql(input a.pgn // b\r\n) o-o // c", &game), [15]);
}

#[test]
fn only_the_comments_of_a_match_are_kept() {
    let comments = |query| matches(query, &game(GAME)).unwrap().comments;
    let at = |ply, text: &str| (ply, text.to_owned());
    assert_eq!(comments(r#"comment("rooks: " r) o-o"#), [at(15, "CQL"), at(15, "rooks: d8")]);
    assert_eq!(comments("cql(quiet) path --=N /// \"a knight\"\n --"), [at(9, "a knight")]);
    assert_eq!(comments(r#"cql(quiet) o-o {comment "no" check} or comment "yes""#), [at(15, "yes")]);
    assert_eq!(
        comments(r#"cql(matchstring "here") castle sort "ply" ply"#),
        [at(0, "ply: 15"), at(12, "here"), at(15, "here")]
    );
    assert_eq!(comments(r#"cql(silent) comment "no""#), []);
}

#[test]
fn sort_orders_games_by_their_best_value() {
    let games = ["1. e4 *", "1. e4 d5 2. exd5 Qxd5 *", "1. e4 d5 2. exd5 *"].map(game);
    let order = |query: &str| {
        let query = Cql::parse(query).unwrap();
        let mut keys = Vec::from_iter((0..3).filter_map(|at| Some((query.matches(&games[at]).unwrap()?.sort_key, at))));
        keys.sort();
        assert!(keys.is_sorted_by_key(|(key, _)| key.to_bytes(false)));
        Vec::from_iter(keys.into_iter().map(|(_, at)| at))
    };
    assert_eq!(order("sort ply"), [1, 2, 0]);
    assert_eq!(order("sort min [Pp]"), [1, 2, 0]);
    assert_eq!(order("sort min P  terminal  sort min ply"), [1, 0, 2]);
    assert_eq!(order("sort Pd5"), [1, 2]);
    assert_eq!(order("cql(sort matchcount 1 9) wtm"), [1, 2, 0]);
}
