//! Whom a report is on.

use super::*;
use crate::Error;

/// Some games each of a name, with a year, a rating and a FIDE id, of which 0 is unknown.
fn playing(seats: &[(usize, &str, u32, u32, u32)]) -> Scratch {
    let text = |&(games, name, year, rating, id): &(usize, &str, u32, u32, u32)| {
        let tags = format!("[White \"{name}\"]\n[Black \"Okonvale\"]\n[Date \"{year:04}.??.??\"]");
        format!("{tags}\n[WhiteElo \"{rating}\"]\n[WhiteFideId \"{id}\"]\n\n1. e4 1-0\n\n").repeat(games)
    };
    let mut scratch = Scratch::new();
    scratch.import_text(&seats.iter().map(text).collect::<String>(), None);
    scratch
}

fn who(database: &Scratch, name: &str) -> String {
    match database.player_report(name, &Filter::default(), &PlayerOptions::default(), &()) {
        Ok(report) => format!("{}: {}", report.name, report.record.games),
        Err(Error::AmbiguousName { candidates, .. }) => candidates.join("; "),
        Err(error) => panic!("{error}"),
    }
}

fn searched(database: &Scratch, name: &str) -> u64 {
    Selection::new(database, &Filter::default().with("player", name).unwrap(), &()).unwrap().count().unwrap()
}

#[test]
fn a_shortened_forename_or_a_fide_id_finds_the_player() {
    let database = playing(&[
        (1, "Halvenius, Petronella", 2010, 2300, 41),
        (2, "Halvenius,P", 0, 0, 0),
        (4, "Halvenius,Pe", 2012, 0, 0),
        (8, "Halvenius,N", 2015, 2350, 41),
        (16, "Halvenius,Petronella:Short,N", 2012, 0, 0),
    ]);
    assert_eq!(who(&database, "Petronella Halvenius"), "Halvenius, Petronella: 15");
    assert_eq!(searched(&database, "Petronella Halvenius"), 15);
    assert_eq!(who(&database, "=Halvenius,Pe"), "Halvenius,Pe: 4");
}

#[test]
fn ids_ratings_or_years_show_someone_else() {
    for other in [(2, "Orlwick,T", 2010, 2300, 52), (2, "Orlwick,Ta", 2010, 1500, 0), (2, "Orlwick,T", 1900, 0, 0)] {
        let database = playing(&[(1, "Orlwick, Tamsin", 2010, 2300, 41), other]);
        assert_eq!(who(&database, "Tamsin Orlwick"), "Orlwick, Tamsin: 1", "{other:?}");
        assert_eq!(searched(&database, "Tamsin Orlwick"), 1, "{other:?}");
    }
    let database = playing(&[(1, "Orlwick, Tobias", 2010, 2300, 0), (2, "Orlwick,T", 2011, 2310, 0)]);
    assert_eq!((&*who(&database, "Tamsin Orlwick"), searched(&database, "Tamsin Orlwick")), ("Tamsin Orlwick: 0", 0));
}

#[test]
fn an_initial_that_fits_two_people_is_only_pointed_out() {
    let database =
        playing(&[(1, "Lasker, Edward", 1924, 0, 0), (1, "Lasker, Emanuel", 1924, 0, 0), (1, "Lasker,E", 1924, 0, 0)]);
    let edward = report(&database, "Edward Lasker", &[]);
    assert_eq!((edward.record.games, edward.suggestions), (1, vec!["Lasker,E".to_owned()]));
}

#[test]
fn a_report_is_on_one_person() {
    let database = playing(&[
        (5, "Ilo, Anna", 2001, 0, 0),
        (4, "Ilo, Berta", 2002, 0, 0),
        (9, "Vane, Carl", 0, 0, 0),
        (1, "Vane, Dirk", 0, 0, 0),
        (30, "Brevanek, Vane", 0, 0, 0),
        (1, "alice", 0, 0, 0),
        (20, "alice_b", 0, 0, 0),
        (2, "Wang Yu", 0, 0, 0),
        (3, "Wang Yue", 0, 0, 0),
        (1, "a|b", 0, 0, 0),
    ]);
    assert_eq!(who(&database, "Ilo"), "Ilo, Anna (5 games, 2001); Ilo, Berta (4 games, 2002)");
    assert_eq!(who(&database, "Anna Ilo|Berta Ilo"), "Ilo, Anna: 9");
    assert_eq!(who(&database, "Vane"), "Vane, Carl: 9");
    assert_eq!(report(&database, "Vane", &[]).namesakes[0].name, "Vane, Dirk");
    assert_eq!(who(&database, "Berta"), "Ilo, Berta: 4");
    assert_eq!(who(&database, "alice"), "alice: 1");
    assert_eq!(who(&database, "Wang Yue"), "Wang Yue: 3");
    assert_eq!(who(&database, "=a¦b"), "a|b: 1");
}

#[test]
fn one_spelling_with_two_fide_ids_is_two_people() {
    let database = playing(&[(2, "Vane,C", 2020, 2700, 41), (3, "Vane,C", 2020, 1400, 52)]);
    assert_eq!(who(&database, "Vane"), "Vane,C (3 games, 2020, FIDE id 52); Vane,C (2 games, 2020, FIDE id 41)");
    let options = PlayerOptions { fide_id: Some(41), ..PlayerOptions::default() };
    assert_eq!(database.player_report("Vane", &Filter::default(), &options, &()).unwrap().record.games, 2);
}

#[test]
fn a_transliteration_is_counted_and_a_misprint_pointed_out() {
    let database = playing(&[
        (1, "Korchnoi, Viktor", 0, 0, 0),
        (2, "Kortschnoj, Viktor", 0, 0, 0),
        (4, "Karchnoi, Viktor", 0, 0, 0),
    ]);
    let found = report(&database, "Korchnoi", &[]);
    assert_eq!((found.record.games, found.suggestions), (3, vec!["Karchnoi, Viktor".to_owned()]));
}

#[test]
fn a_team_never_names_an_opponent() {
    let database = playing(&[(2, "Anand,V", 0, 0, 0), (1, "Anand,Viswanathan:Borgialli,M", 0, 0, 0)]);
    let opponents = report(&database, "Okonvale", &[]).opponents;
    assert_eq!((&*opponents[0].name, opponents[0].record.games), ("Anand,V", 2));
}

#[test]
fn results_by_speed_and_losses_on_time() {
    let game = |control, result, how| {
        format!(
            "[White \"a\"]\n[Black \"b\"]\n[TimeControl \"{control}\"]\n[Termination \"{how}\"]\n\n1. e4 {result}\n\n"
        )
    };
    let games = [game("300", "0-1", "Time forfeit"), game("300", "1-0", "a won on time"), game("60", "0-1", "Normal")];
    let mut database = Scratch::new();
    database.import_text(&games.concat(), None);
    let speeds = report(&database, "a", &[]).speeds;
    let speeds: Vec<_> = speeds.iter().map(|one| (one.speed, one.record.games, one.losses_on_time)).collect();
    assert_eq!(speeds, [("bullet", 1, 0), ("blitz", 2, 1)]);
}

#[test]
fn a_reference_decides_what_is_unusual() {
    let own = database(&[(5, "Tal", "B", [0, 0], "1. f4 *")]);
    let masters = database(&[(30, "A", "B", [0, 0], "1. e4 *"), (2, "A", "B", [0, 0], "1. f4 *")]);
    assert!(report(&own, "Tal", &[]).white.departures.is_empty());
    let options = PlayerOptions { reference: Some(&masters), ..PlayerOptions::default() };
    let found = own.player_report("Tal", &Filter::default(), &options, &()).unwrap().white.departures;
    assert_eq!((&*found[0].usual, found[0].others_share), ("e4", 0.0625));
}
