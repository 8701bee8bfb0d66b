//! A tournament's players in order, with their results and tie-breaks.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::Tournament;
use super::entrants::Entrants;
use super::pairing::{DISTINCTIVE_PLIES, Pairing};
use crate::cold_sort::ColdSort;
use crate::game::{GameId, Outcome};
use crate::query::Total;
use crate::rules::Color;
use crate::store::Score;

/// The rated games that a performance needs: those of the shortest usual Swiss.
const PERFORMANCE_GAMES: u64 = 5;

/// How the players were paired.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum TournamentKind {
    /// Two players.
    Match,
    /// Everyone, or nearly, met everyone else.
    AllPlayAll,
    /// Any other, a knock-out too. It is shown round by round.
    Swiss,
}

/// A tournament's table.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Crosstable {
    /// Its `games` are those that count.
    #[serde(flatten)]
    pub tournament: Tournament,
    /// How the players were paired.
    pub kind: TournamentKind,
    /// How often most pairs of players met: 2 in a double round.
    pub cycles: usize,
    /// The rounds, or the most games of one player if some game has no round.
    pub rounds: usize,
    /// The games that an all-play-all lacks.
    pub missing_games: usize,
    /// The second copies of games, which do not count.
    pub copies: usize,
    /// The games that broke a tie after an all-play-all. They give no points.
    pub playoff_games: usize,
    /// The best first.
    pub players: Vec<Standing>,
}

/// One player's row.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Standing {
    /// From 1. Players whom no tie-break separates share one.
    pub rank: usize,
    /// The best of the player's spellings.
    pub name: String,
    /// The others that were taken for this player's.
    pub other_spellings: Vec<String>,
    /// The rating in the player's first game that has one.
    pub rating: Option<u16>,
    /// The points, with those of forfeits and byes.
    pub points: f64,
    /// The games that have a result.
    pub games: usize,
    /// Those won.
    pub wins: usize,
    /// Those drawn.
    pub draws: usize,
    /// Those lost.
    pub losses: usize,
    /// The points of each beaten opponent, and half those of each who drew.
    pub sonneborn_berger: f64,
    /// The points of the opponent in each game that has a result.
    pub buchholz: f64,
    /// The rating that the games played against rated opponents are worth, if there are five or more.
    pub performance: Option<u32>,
    /// In the order of play.
    pub results: Vec<Meeting>,
}

/// One game as one of its players sees it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Meeting {
    /// The game's id, if it is from a database.
    pub id: Option<GameId>,
    /// The number that its `Round` tag starts with.
    pub round: Option<u32>,
    /// Its place among the table's columns of results, from 0: its opponent's, its round's or its own.
    pub column: usize,
    /// The opponent's place among the players, from 0. `None` for a bye.
    pub opponent: Option<usize>,
    /// `white` or `black`.
    pub colour: &'static str,
    /// `None` if the game is unfinished.
    pub points: Option<f64>,
    /// Whether it was decided without being played.
    pub forfeit: bool,
    /// As a table prints it: `1`, `½`, `0`; `+`, `=` or `-` if it was not played; `*` if it is unfinished.
    pub sign: char,
}

/// A game with its players' places in a list. A bye has none.
#[derive(Clone, Copy)]
struct Seated<'a> {
    game: &'a Pairing,
    places: [Option<usize>; 2],
}

impl Seated<'_> {
    fn pair(&self) -> Option<(usize, usize)> {
        let (white, black) = self.places[0].zip(self.places[1])?;
        Some((white.min(black), white.max(black)))
    }

    /// A side is 0 for White.
    fn half_points(&self, side: usize) -> Option<u8> {
        match self.game.result {
            Outcome::WhiteWins => Some([2, 0][side]),
            Outcome::BlackWins => Some([0, 2][side]),
            Outcome::Draw => Some(1),
            Outcome::Unknown => self.game.is_forfeit.then_some(0),
        }
    }

    fn is_unplayed(&self) -> bool {
        self.game.is_forfeit || self.pair().is_none()
    }
}

/// Each player's spellings, and the games in the order of play.
fn seat(games: &[Pairing]) -> (Vec<Vec<String>>, Vec<Seated<'_>>) {
    let Entrants { names, places } = Entrants::new(games);
    let mut seated: Vec<_> = games.iter().zip(places).map(|(game, places)| Seated { game, places }).collect();
    if games.iter().all(|game| game.round.is_some()) {
        seated.cold_sort_by_key(|one| one.game.round);
    } else {
        seated.cold_sort_by_key(|one| (one.game.date, one.game.round));
    }
    (names, seated)
}

/// Overlapping files bring a game twice, which would double its points.
fn drop_copies(games: &mut Vec<Seated>) {
    let mut seen = HashMap::<_, HashSet<_>>::default();
    games.retain(|Seated { game, places }| {
        let (rounds, is_long) =
            (seen.entry((*places, game.moves, game.result)).or_default(), game.plies >= DISTINCTIVE_PLIES);
        let is_copy = match game.round {
            Some(_) => rounds.contains(&game.round) || is_long && rounds.contains(&None),
            None => is_long && !rounds.is_empty(),
        };
        rounds.insert(game.round);
        !is_copy
    });
}

/// How often each pair of players met.
fn meetings(games: &[Seated]) -> HashMap<(usize, usize), usize> {
    let mut met = HashMap::default();
    games.iter().filter_map(Seated::pair).for_each(|pair| *met.entry(pair).or_default() += 1);
    met
}

/// Takes out the games after a complete schedule, if each is between players who had finished level.
fn drop_playoff(games: &mut Vec<Seated>, players: usize, cycles: usize) {
    // A play-off may number its rounds afresh.
    let (mut by_date, mut met) = (games.clone(), HashMap::<_, usize>::default());
    by_date.cold_sort_by_key(|one| one.game.date);
    let (scheduled, later): (Vec<_>, Vec<_>) = by_date.into_iter().partition(|one| {
        let times = met.entry(one.pair()).or_default();
        *times += 1;
        *times <= cycles || one.pair().is_none()
    });
    let mut points = vec![0; players];
    for (game, side) in scheduled.iter().flat_map(|game| [(game, 0), (game, 1)]) {
        game.places[side].into_iter().for_each(|place| points[place] += u32::from(game.half_points(side).unwrap_or(0)));
    }
    let is_complete = scheduled.iter().filter_map(Seated::pair).count() == cycles * players * (players - 1) / 2;
    let last_date = scheduled.iter().map(|one| one.game.date).max();
    let last_round = scheduled.iter().filter_map(|one| one.game.round_number()).max();
    let breaks_tie = |one: &Seated| {
        let is_after =
            one.game.round_number() > last_round || one.game.date.day().is_some() && Some(one.game.date) >= last_date;
        is_after && one.pair().is_some_and(|(a, b)| points[a] == points[b])
    };
    if is_complete && !later.is_empty() && later.iter().all(breaks_tie) {
        *games = scheduled;
    }
}

impl Tournament {
    /// The table. Equal points are separated by Sonneborn-Berger and then wins; in a Swiss, Buchholz comes first.
    pub fn crosstable(&self) -> Crosstable {
        let (names, mut games) = seat(&self.pairings);
        drop_copies(&mut games);
        let (distinct, met, pairs) = (games.len(), meetings(&games), names.len() * names.len().saturating_sub(1) / 2);
        let mut frequencies = HashMap::<usize, usize>::default();
        met.values().for_each(|&times| *frequencies.entry(times).or_default() += 1);
        let cycles = frequencies.into_iter().max_by_key(|&(times, pairs)| (pairs, times)).map_or(1, |(times, _)| times);
        let has_rounds = games.iter().all(|one| one.game.round.is_some());
        // Without rounds, a table by opponents says more even when it is half empty.
        let is_full = met.len() * 100 >= pairs * if has_rounds { 85 } else { 50 };
        let kind = match names.len() {
            2 if met.len() == 1 => TournamentKind::Match,
            3.. if is_full => TournamentKind::AllPlayAll,
            _ => TournamentKind::Swiss,
        };
        if kind == TournamentKind::AllPlayAll {
            drop_playoff(&mut games, names.len(), cycles);
        }
        let mut players = standings(names, &games);
        rank(&mut players, kind);

        let mut numbers: Vec<_> = games.iter().filter_map(|one| one.game.round_number()).collect();
        numbers.sort_unstable();
        numbers.dedup();
        let columns: HashMap<_, _> = numbers.iter().zip(0..).collect();
        for (own, player) in players.iter_mut().enumerate() {
            for (place, meeting) in player.results.iter_mut().enumerate() {
                meeting.column = match (kind, meeting.round) {
                    (TournamentKind::AllPlayAll, _) => meeting.opponent.unwrap_or(own),
                    (TournamentKind::Swiss, Some(round)) if has_rounds => columns[&round],
                    _ => place,
                };
            }
        }
        let most_games = players.iter().map(|player| player.results.len()).max().unwrap_or(0);
        let found: usize = met.values().map(|&times| times.min(cycles)).sum();
        let (player_count, pairings) = (players.len(), Vec::new());
        let Tournament { event, site, first_date, last_date, .. } = self.clone();
        Crosstable {
            tournament: Tournament { event, site, first_date, last_date, games: games.len(), player_count, pairings },
            kind,
            cycles,
            rounds: if has_rounds && kind != TournamentKind::Match { numbers.len() } else { most_games },
            missing_games: if kind == TournamentKind::AllPlayAll { cycles * pairs - found } else { 0 },
            copies: self.pairings.len() - distinct,
            playoff_games: distinct - games.len(),
            players,
        }
    }
}

/// Each player's results and totals, in the order of the names.
fn standings(names: Vec<Vec<String>>, games: &[Seated]) -> Vec<Standing> {
    let standing =
        |mut names: Vec<_>| Standing { name: names.remove(0), other_spellings: names, ..Standing::default() };
    let mut players: Vec<_> = names.into_iter().map(standing).collect();
    let mut totals = vec![Total::default(); players.len()];
    for (seated, side) in games.iter().flat_map(|game| [(game, 0), (game, 1)]) {
        let (game, Some(place)) = (seated.game, seated.places[side]) else { continue };
        let (player, half_points, forfeit) = (&mut players[place], seated.half_points(side), seated.is_unplayed());
        player.rating = player.rating.or(game.players[side].rating);
        if let Some(half_points) = half_points {
            *[&mut player.losses, &mut player.draws, &mut player.wins][usize::from(half_points)] += 1;
            (player.games, player.points) = (player.games + 1, player.points + f64::from(half_points) / 2.0);
        }
        if !forfeit {
            let ratings = game.players.each_ref().map(|player| player.rating.unwrap_or(0));
            totals[place].add(Score { result: game.result, ratings, year: 0 }, Color::from_white(side == 0), 0);
        }
        let signs = if forfeit { ['-', '=', '+'] } else { ['0', '½', '1'] };
        player.results.push(Meeting {
            id: game.id,
            round: game.round_number(),
            column: 0,
            opponent: seated.places[1 - side],
            colour: ["white", "black"][side],
            points: half_points.map(|half_points| f64::from(half_points) / 2.0),
            forfeit,
            sign: half_points.map_or('*', |half_points| signs[usize::from(half_points)]),
        });
    }
    let points: Vec<_> = players.iter().map(|player| player.points).collect();
    for (player, total) in players.iter_mut().zip(totals) {
        for (opponent, scored) in player.results.iter().filter_map(|meeting| meeting.opponent.zip(meeting.points)) {
            player.sonneborn_berger += scored * points[opponent];
            player.buchholz += points[opponent];
        }
        let figures = total.figures(1);
        player.performance = figures.performance.filter(|_| figures.performance_games >= PERFORMANCE_GAMES);
    }
    players
}

/// Sorts the players, and makes their results point to the opponents' new places.
fn rank(players: &mut Vec<Standing>, kind: TournamentKind) {
    let merit = |player: &Standing| {
        let buchholz = if kind == TournamentKind::Swiss { player.buchholz } else { 0.0 };
        // All are whole quarters.
        Reverse(([player.points, buchholz, player.sonneborn_berger].map(|value| (4.0 * value) as u64), player.wins))
    };
    let mut sorted: Vec<_> = std::mem::take(players).into_iter().enumerate().collect();
    sorted.cold_sort_by(|(_, a), (_, b)| (merit(a), &a.name).cmp(&(merit(b), &b.name)));
    let places: HashMap<_, _> = sorted.iter().map(|(old, _)| *old).zip(0..).collect();
    for (_, mut player) in sorted {
        let level = players.last().filter(|above| merit(above) == merit(&player));
        player.rank = level.map_or(players.len() + 1, |above| above.rank);
        player.results.iter_mut().for_each(|meeting| meeting.opponent = meeting.opponent.map(|old| places[&old]));
        players.push(player);
    }
}
