//! Queries that are refused or warned of, and the limits.

use super::{Cql, game};
use crate::Error;
use crate::cql::{CqlProblem, Motif};

#[test]
fn a_capture_in_algebraic_notation_is_shown_in_cql() {
    assert!(Cql::parse("Bxh7").unwrap_err().to_string().contains("`B[x]h7`") && Cql::parse("B[x]h7").is_ok());
}

#[test]
fn an_error_shows_the_line_and_the_near_word() {
    let shown = Cql::parse("cql()\nflipcolor {btm stalemat}").unwrap_err().to_string();
    let wanted = "\
`stalemat` is no filter, piece or variable
  |
2 | flipcolor {btm stalemat}
  |                ^^^^^^^^ did you mean `stalemate`?";
    assert_eq!(shown, wanted);
}

#[test]
fn each_slip_is_marked_and_named() {
    for (query, marked, message) in [
        ("", "", "expected a filter"),
        ("{check", "{", "no closing `}`"),
        ("check }", "}", "expected a filter"),
        ("(check mate)", "(check mate)", "holds one filter"),
        ("P < p", "P < p", "cannot compare two sets"),
        ("P + 1", "P", "`#` counts"),
        ("year 1990", "1990", "always matches"),
        ("player \"Tal", "\"", "no closing quotation mark"),
        ("check /* mate", "/", "no closing `*/`"),
        ("Ke1, ke8", ",", "not commas"),
        ("N attacked by k", "attacked", "`attackedby`"),
        ("Mate", "Mate", "`mate`"),
        ("line --> check <-- mate", "line --> check <--", "point the same way"),
        ("line --> check{3,1}", "{3,1}", "smaller number"),
        ("move count", "move count", "needs `legal`"),
        ("fen \"8/8\"", "\"8/8\"", "eight ranks"),
        ("cql(reslt 1-0) check", "reslt", "`result`"),
        ("square x in A check  x", "x", "no filter, piece or variable"),
        ("♔ ☺", "☺", "no meaning"),
    ] {
        let error = Cql::parse(query).unwrap_err();
        assert_eq!(&query[error.span()], marked, "{error}");
        assert!(error.to_string().contains(message), "{error}");
    }
}

#[test]
fn a_part_that_is_lacking_is_named() {
    for (query, part) in [
        ("cql(variations) check", "variations"),
        ("echo (x y) check", "echo"),
        ("function f(x) {x}", "function"),
        ("path focus K -- --", "focus"),
        ("persistent n += 1", "persistent"),
        ("move pseudolegal", "pseudolegal"),
        ("player white ~~ \"K.*ov\"", "~~"),
        ("rotate45 up K", "rotate45"),
        ("line primary --> check", "primary"),
    ] {
        assert_eq!(Cql::parse(query).unwrap_err().problem(), &CqlProblem::Unsupported(part.to_owned()));
    }
}

#[test]
fn several_moves_in_one_step_are_warned_of() {
    let warnings = |query| Cql::parse(query).unwrap().warnings().len();
    assert_eq!(warnings("line --> {move from Q capture a check  move from k capture Q}"), 1);
    assert_eq!(warnings("line --> {move from Q check} --> {move from k  move previous from Q}"), 0);
}

#[test]
fn a_query_past_a_limit_is_refused() {
    for query in [
        "{".repeat(30_000),
        "not ".repeat(100) + "check",
        "1".to_owned() + &"+1".repeat(10_000),
        "line --> ".to_owned() + &"(".repeat(10_000),
        "path ".to_owned() + &"(".repeat(10_000),
        "check ".repeat(20_000),
        "shift {shift {shift {Ka1 kb3} Qc4} Rd5}".to_owned(),
        "line --> ((. {1000}){1000}){1000}".to_owned(),
    ] {
        let error = Cql::parse(&query).unwrap_err();
        assert!(matches!(error.problem(), CqlProblem::TooLarge { .. }), "{error}");
    }
    Cql::parse("flipcolor flip shift {Kb2 Qc4 kd5}").unwrap();
}

#[test]
fn nested_repeats_do_not_take_exponential_time() {
    let long = game(&"Nf3 Nf6 Ng1 Ng8 ".repeat(100));
    assert_eq!(super::plies("line --> ((. *)* --> . *)+ --> check", &long), [0; 0]);
}

#[test]
fn endless_work_is_stopped() {
    let loops = format!("{}{{check {}}}", "square x in . ".repeat(6), "K ".repeat(5_000));
    let stopped = Cql::parse(&loops).unwrap().matches(&game("1. e4 *"));
    assert!(matches!(stopped, Err(Error::Cql(error)) if matches!(error.problem(), CqlProblem::TooManySteps(_))));
}

#[test]
fn damaged_queries_never_panic() {
    let (mut rng, game) = (fastrand::Rng::with_seed(3), game("1. f3 e5 2. g4 Qh4# 0-1"));
    let texts = Vec::from_iter(Motif::ALL.iter().map(|motif| Vec::from_iter(motif.query().chars())));
    let mut compiled = 0;
    for _ in 0..2_000 {
        let [mut text, other] = [(); 2].map(|()| rng.choice(&texts).unwrap().clone());
        let (at, from) = (rng.usize(..text.len()), rng.usize(..other.len()));
        text.splice(at..text.len().min(at + rng.usize(..6)), other[from..].iter().copied().take(rng.usize(..12)));
        match Cql::parse(&String::from_iter(text)) {
            Ok(query) => compiled += usize::from(query.matches(&game).is_ok()),
            Err(error) => assert!(error.to_string().contains('^')),
        }
    }
    assert!(compiled > 200);
}
