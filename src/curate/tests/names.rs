use super::Action::{Apart, Doubt, Merge};
use super::*;

/// A name, a year, a rating and a FIDE id, each of the last two perhaps 0.
type Seat = (&'static str, u32, u32, u32);

fn playing(seats: &[Seat]) -> Scratch {
    let game = |(name, year, rating, id): &Seat| {
        game(&format!("[White \"{name}\"][Date \"{year}.??.??\"][WhiteElo \"{rating}\"][WhiteFideId \"{id}\"] 1. e4 *"))
    };
    Scratch::with_games(&seats.iter().map(game).collect::<Vec<_>>(), 100)
}

fn proposals(scratch: &Scratch, action: Action) -> Vec<String> {
    let all = crate::curate::names::propose(scratch, &()).unwrap();
    all.iter().filter(|one| one.action == action).map(|one| format!("{} = {}", one.spelling, one.name)).collect()
}

fn whites(scratch: &Scratch) -> Vec<String> {
    stored(scratch).iter().map(|(_, game)| game.tags.get("White").unwrap().to_owned()).collect()
}

#[test]
fn proposals_rest_on_names_and_careers() {
    #[rustfmt::skip]
    let scratch = playing(&[
        ("Carlsen,M", 2011, 2815, 0), ("Carlsen, Magnus", 2011, 2823, 0),
        ("Korchnoi,V", 1999, 2659, 0), ("Kortschnoj, Viktor", 1998, 2625, 0),
        ("Anand,V", 2022, 2751, 0), ("Anand, Viswanathan", 2014, 2785, 0), ("Anand,Vignesh", 2022, 2081, 0),
        ("Kasparov,S", 2000, 2450, 0), ("Kasparov, Gary", 1999, 2851, 0),
        ("Lasker, Edward", 1924, 0, 0), ("Lasker, Emanuel", 1924, 0, 0), ("Lasker,E", 1924, 0, 0), ("Lasker,Em/Curt,C", 1906, 0, 0),
        ("Réti, Richard", 1924, 0, 0), ("Reti, Richard", 1923, 0, 0), ("Richard Reti", 1925, 0, 0), ("Reti,R", 2020, 0, 0),
        ("Polgar, Susan", 2004, 2567, 700088), ("Polgar,Z", 2004, 2567, 700088),
        ("Petrosian, Tigran", 2005, 2580, 1), ("Petrosian,Tigran", 2005, 2580, 2),
        ("Wang Jue", 2015, 2380, 0), ("Wang Yue", 2015, 2380, 0),
        ("Horvath,Bal1", 2010, 2300, 0), ("Horvath,Bal2", 2010, 2300, 0),
    ]);
    let merges = [
        "Anand,V = Anand, Viswanathan",
        "Carlsen,M = Carlsen, Magnus",
        "Korchnoi,V = Kortschnoj, Viktor",
        "Polgar,Z = Polgar, Susan",
        "Reti, Richard = Réti, Richard",
        "Richard Reti = Réti, Richard",
    ];
    assert_eq!(proposals(&scratch, Merge), merges);
    let doubts = ["Lasker,E = Lasker, Edward", "Lasker,E = Lasker, Emanuel", "Petrosian,Tigran = Petrosian, Tigran"];
    assert_eq!(proposals(&scratch, Doubt), doubts);
}

#[test]
fn opponents_are_two_people() {
    let met = game("[White \"Byrne, Robert\"][Black \"Byrne,R\"][Date \"1960.??.??\"] 1. e4 *");
    assert_eq!(proposals(&Scratch::with_games(&[met], 9), Merge), [""; 0]);
}

#[test]
fn chains_are_followed_and_can_be_taken_back() {
    let scratch = playing(&[("A", 1900, 0, 0), ("B", 1900, 0, 0), ("C ", 1900, 0, 0)]);
    let before = stored(&scratch);
    let c = before[2].1.tags.get("White").unwrap();
    assert_eq!(rename(&scratch, &[(Merge, "A", "B"), (Merge, "B", "C")]).unwrap().games, 2);
    assert_eq!(whites(&scratch), [c; 3]);
    assert_eq!(scratch.info().unwrap().players, 2);
    rename(&scratch, &[(Merge, "C", "A")]).unwrap();
    assert_eq!(whites(&scratch), ["A"; 3]);
    assert_eq!(stored(&scratch)[0], before[0]);
    rename(&scratch, &[(Apart, "B", "Z"), (Apart, "C", "A")]).unwrap();
    assert_eq!(whites(&scratch), ["A", "A", c]);
    rename(&scratch, &[(Apart, "B", "A")]).unwrap();
    assert_eq!(stored(&scratch), before);
}

#[test]
fn a_name_from_another_database_is_restored_with_its_original() {
    let scratch = Scratch::with_games(&[game("[White \"B\"][OriginalWhite \"A\"] 1. e4 *")], 9);
    let before = stored(&scratch);
    rename(&scratch, &[(Merge, "B", "C")]).unwrap();
    assert_eq!(whites(&scratch), ["C"]);
    rename(&scratch, &[(Apart, "B", "C")]).unwrap();
    assert_eq!(stored(&scratch), before);
}

#[test]
fn contradictions_name_their_lines_and_change_nothing() {
    let scratch = playing(&[("A", 1900, 0, 0), ("D", 1900, 0, 0)]);
    let lines = [(Merge, "A", "B"), (Merge, "B", "C"), (Merge, "C", "B"), (Merge, "D", "E"), (Merge, "D", "F")];
    let error = rename(&scratch, &lines).unwrap_err().to_string();
    assert!(error.contains("lines 2, 3: these names lead round in a circle"), "{error}");
    assert!(error.contains("line 5: \"D\" cannot be \"F\"; line 4 makes it \"E\""), "{error}");
    let error = rename(&scratch, &[(Merge, "A", "B\0")]).unwrap_err().to_string();
    assert!(error.contains("line 1: the name \"B\\0\" has a control character"), "{error}");
    assert_eq!(whites(&scratch), ["A", "D"]);
}

#[test]
fn a_rated_and_an_unrated_spelling_are_a_doubt() {
    let scratch = playing(&[("Baskin,R", 2015, 2450, 0), ("Baskin,Roman", 2011, 0, 0)]);
    assert_eq!([Merge, Doubt].map(|action| proposals(&scratch, action).len()), [0, 1]);
}

#[test]
fn the_proposals_with_most_games_come_first_and_prefer_a_tidy_name() {
    let seats = ["Ames, Al", "AMES, Al", "Zorn, Pia", "Zorn,  Pia", "Zorn,  Pia"].map(|name| (name, 2000, 0, 0));
    assert_eq!(proposals(&playing(&seats), Merge)[0], "Zorn,  Pia = Zorn, Pia");
}

#[test]
fn a_name_is_found_among_many_of_one_surname() {
    let syllables = ["ba", "do", "gi", "lu", "me", "no", "ri"];
    let names = (0..343).map(|n| format!("Wang, X{}{}{}", syllables[n % 7], syllables[n / 7 % 7], syllables[n / 49]));
    let games: Vec<_> =
        names.chain(["Xgilume Wang".to_owned()]).map(|name| game(&format!("[White \"{name}\"] 1. e4 *"))).collect();
    assert_eq!(proposals(&Scratch::with_games(&games, 1000), Merge), ["Xgilume Wang = Wang, Xgilume"]);
}

#[test]
fn handles_get_no_career_without_a_fide_id() {
    let scratch = playing(&[("night-owl", 2020, 1500, 0), ("owl_99", 2020, 2500, 7), ("Vane, Carl", 2020, 2500, 7)]);
    let careers = scratch.joinable_careers(&()).unwrap().by_spelling();
    assert_eq!(careers.iter().map(|one| &*one.text).collect::<Vec<_>>(), ["Vane, Carl", "owl_99"]);
    assert_eq!(proposals(&scratch, Merge), ["owl_99 = Vane, Carl"]);
}

#[test]
fn an_alias_leaves_a_player_with_another_fide_id_alone() {
    let mut scratch = playing(&[
        ("Vane, Carl", 2020, 0, 41),
        ("Vane,C", 2020, 0, 41),
        ("Vane,C", 2020, 0, 52),
        ("Vane,C", 2020, 0, 0),
    ]);
    let renamed = rename(&scratch, &[(Merge, "Vane,C", "Vane, Carl")]).unwrap();
    assert_eq!((renamed.games, renamed.namesakes), (2, 1));
    let later = [52, 41].map(|id| game(&format!("[White \"Vane,C\"][WhiteFideId \"{id}\"] 1. d4 *")));
    import(&mut scratch, &later, None, false);
    assert_eq!(whites(&scratch), ["Vane, Carl", "Vane, Carl", "Vane,C", "Vane, Carl", "Vane,C", "Vane, Carl"]);
}
