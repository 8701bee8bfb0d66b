//! Who played in a tournament: one person's spellings are one player.

use foldhash::{HashMap, HashSet};

use super::pairing::{DISTINCTIVE_PLIES, Pairing};
use crate::names::{Careers, People, Proof, Spelling};

/// The players of some games.
pub(super) struct Entrants {
    /// Each one's spellings, the best first.
    pub names: Vec<Vec<String>>,
    /// For each game, the places in `names` of White and Black. A bye has none.
    pub places: Vec<[Option<usize>; 2]>,
}

/// The games of one spelling by year and round, each with the opponent's spelling.
type Schedule<'a> = HashMap<(Option<u32>, u32), Vec<(&'a Pairing, Option<usize>)>>;

impl Entrants {
    pub(super) fn new(games: &[Pairing]) -> Entrants {
        let mut careers = Careers::default();
        for game in games {
            careers.add_if(&game.tags(), |_, color| !game.players[usize::from(color.is_black())].is_bye());
        }
        let (spellings, mut by_name) = (careers.by_bearer(), HashMap::default());
        for (at, spelling) in spellings.iter().enumerate() {
            by_name.extend(spelling.fide_ids.iter().map(|&id| ((&*spelling.text, id), at)));
        }
        let spelt = |game: &Pairing| {
            game.players.each_ref().map(|player| by_name.get(&(&*player.name, player.fide_id)).copied())
        };
        let mut schedules = vec![Schedule::default(); spellings.len()];
        for game in games {
            let [white, black] = spelt(game);
            for (own, opponent) in [(white, black), (black, white)] {
                if let Some((own, round)) = own.zip(game.round_number()) {
                    schedules[own].entry((game.date.year(), round)).or_default().push((game, opponent));
                }
            }
        }

        let people = People::new(&spellings, &HashSet::default(), Proof::Unopposed).people;
        let mut people: Vec<Vec<_>> = people.iter().map(|person| person.spellings().collect()).collect();
        let mut owners = vec![0; spellings.len()];
        // Separating two spellings may show that their opponents are two people as well.
        loop {
            for (place, person) in people.iter().enumerate() {
                person.iter().for_each(|&at| owners[at] = place);
            }
            let clash = |a: usize, b: usize| {
                !share_fide_id(&spellings[a], &spellings[b]) && share_round(&schedules[a], &schedules[b], &owners)
            };
            let separated: Vec<_> = people.iter().flat_map(|person| separate(person, clash)).collect();
            if separated.len() == people.len() {
                break;
            }
            people = separated;
        }
        let texts = |person: &Vec<usize>| {
            let mut seen = HashSet::default();
            person.iter().map(|&at| &spellings[at].text).filter(|&text| seen.insert(text)).cloned().collect()
        };
        Entrants {
            names: people.iter().map(texts).collect(),
            places: games.iter().map(|game| spelt(game).map(|at| at.map(|at| owners[at]))).collect(),
        }
    }
}

fn share_fide_id(a: &Spelling, b: &Spelling) -> bool {
    !a.career.fide_ids.is_disjoint(&b.career.fide_ids)
}

/// Whether two spellings meet different people in one round. `owners` has the person of each spelling.
fn share_round(a: &Schedule, b: &Schedule, owners: &[usize]) -> bool {
    let person = |opponent: Option<usize>| opponent.map(|at| owners[at]);
    // A round in which one spelling has several opponents proves nothing: its number is used twice.
    let has_one_opponent =
        |games: &[(&Pairing, Option<usize>)]| games.iter().all(|game| person(game.1) == person(games[0].1));
    a.iter().filter_map(|(round, ours)| Some((ours, b.get(round)?))).any(|(ours, theirs)| {
        let ((game, opponent), (other, other_opponent)) = (ours[0], theirs[0]);
        let is_copy = game.moves == other.moves && game.plies >= DISTINCTIVE_PLIES;
        person(opponent) != person(other_opponent) && !is_copy && has_one_opponent(ours) && has_one_opponent(theirs)
    })
}

/// Sorts spellings into sets with no clash. One that would fit several sets joins none.
fn separate(spellings: &[usize], clash: impl Fn(usize, usize) -> bool) -> Vec<Vec<usize>> {
    let mut sets = Vec::<Vec<usize>>::new();
    for &spelling in spellings {
        let mut fitting = sets.iter_mut().filter(|set| set.iter().all(|&other| !clash(spelling, other)));
        match (fitting.next(), fitting.next()) {
            (Some(only), None) => only.push(spelling),
            _ => sets.push(vec![spelling]),
        }
    }
    sets
}
