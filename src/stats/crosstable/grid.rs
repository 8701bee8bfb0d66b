//! A crosstable as cells of text, and as a page to print.

use maud::html;

use super::{Crosstable, Meeting, Standing, TournamentKind};
use crate::formats::write::html;

/// The games of a match that stand in one row.
const MATCH_COLUMNS: usize = 24;
/// A table wider than this, in ems, is printed across the page, since its type would be too small.
const UPRIGHT_WIDTH: usize = 68;

/// The cells of a crosstable. Each row has a cell for each heading.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Grid {
    /// `#`, `Player`, `Rating` if any is known, a number for each column of results, `Points`, and the tie-breaks.
    pub headings: Vec<String>,
    /// One for each player.
    pub rows: Vec<Vec<String>>,
    /// The columns that hold results.
    pub results: std::ops::Range<usize>,
}

impl Grid {
    /// Marks where a player's row crosses the same player's column.
    pub const SELF: &str = "×";

    /// In ems, generously: a sign takes 0.6, and a cell's padding 0.8.
    fn printed_width(&self) -> usize {
        let signs =
            |column: usize| self.rows.iter().chain([&self.headings]).map(|row| row[column].chars().count()).max();
        (0..self.headings.len()).filter_map(signs).map(|signs| 6 * signs.max(2) + 8).sum::<usize>().div_ceil(10)
    }

    /// The same table in parts of at most so many results. Only the last has the totals.
    fn split(&self, most: usize) -> Vec<Grid> {
        let part = |start: usize| {
            let end = self.results.end.min(start + most);
            let totals = if end == self.results.end { end..self.headings.len() } else { end..end };
            let cut = |row: &Vec<String>| [&row[..self.results.start], &row[start..end], &row[totals.clone()]].concat();
            let results = self.results.start..self.results.start + end - start;
            Grid { headings: cut(&self.headings), rows: self.rows.iter().map(cut).collect(), results }
        };
        self.results.clone().step_by(most).map(part).collect()
    }
}

/// `14½`
fn points_text(points: f64) -> String {
    match (points as u64, points.fract() > 0.0) {
        (0, true) => "½".to_owned(),
        (whole, has_half) => format!("{whole}{}", if has_half { "½" } else { "" }),
    }
}

fn plural(number: usize, one: &str, several: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { several })
}

impl Crosstable {
    /// The results of one column. In a Swiss they follow the opponent's number and the colour, as `12w½`.
    fn cell(&self, meetings: &[&Meeting]) -> String {
        let against = |same: &[&Meeting]| {
            let opponent = match same[0].opponent {
                _ if self.kind != TournamentKind::Swiss => String::new(),
                Some(place) => format!("{}{}", place + 1, &same[0].colour[..1]),
                None => "bye".to_owned(),
            };
            opponent.chars().chain(same.iter().map(|meeting| meeting.sign)).collect::<String>()
        };
        meetings.chunk_by(|a, b| a.opponent == b.opponent).map(against).collect::<Vec<_>>().join(" ")
    }

    /// The table's cells.
    pub fn grid(&self) -> Grid {
        let meetings = || self.players.iter().flat_map(|player| &player.results);
        let columns = if self.kind == TournamentKind::AllPlayAll { self.players.len() } else { self.rounds };
        let mut labels: Vec<_> = (1..=columns as u32).collect();
        if self.kind == TournamentKind::Swiss && meetings().all(|meeting| meeting.round.is_some()) {
            meetings().for_each(|meeting| labels[meeting.column] = meeting.round.unwrap_or(0));
        }
        let has_ratings = self.players.iter().any(|player| player.rating.is_some());
        type Total = (&'static str, bool, fn(&Standing) -> Option<String>);
        let mut totals: Vec<Total> = vec![
            ("Points", true, |player| Some(points_text(player.points))),
            ("Buchholz", self.kind == TournamentKind::Swiss, |player| Some(format!("{:.1}", player.buchholz))),
            ("SB", self.kind != TournamentKind::Match, |player| Some(format!("{:.2}", player.sonneborn_berger))),
            ("Perf", true, |player| player.performance.map(|rating| rating.to_string())),
        ];
        totals.retain(|(_, is_shown, cell)| *is_shown && self.players.iter().any(|player| cell(player).is_some()));

        let mut headings: Vec<_> =
            ["#", "Player", "Rating"][..2 + usize::from(has_ratings)].iter().map(|&text| text.to_owned()).collect();
        let results = headings.len()..headings.len() + columns;
        headings.extend(labels.iter().map(u32::to_string).chain(totals.iter().map(|total| total.0.to_owned())));
        let row = |(place, player): (usize, &Standing)| {
            let mut cells = vec![(place + 1).to_string(), player.name.clone()];
            cells.extend(has_ratings.then(|| player.rating.map(|rating| rating.to_string()).unwrap_or_default()));
            let mut by_column = vec![Vec::new(); columns];
            player.results.iter().for_each(|meeting| by_column[meeting.column].push(meeting));
            cells.extend(by_column.iter().enumerate().map(|(column, meetings)| match meetings[..] {
                [] if self.kind == TournamentKind::AllPlayAll && column == place => Grid::SELF.to_owned(),
                _ => self.cell(meetings),
            }));
            cells.extend(totals.iter().map(|(_, _, cell)| cell(player).unwrap_or_default()));
            cells
        };
        Grid { headings, rows: self.players.iter().enumerate().map(row).collect(), results }
    }

    /// The grid in parts that fit a page. Only a long match has several.
    pub fn grids(&self) -> Vec<Grid> {
        if self.kind == TournamentKind::Match { self.grid().split(MATCH_COLUMNS) } else { vec![self.grid()] }
    }

    /// Such as `Double round, 11 players, 110 games`.
    pub fn description(&self) -> String {
        let games = plural(self.tournament.games, "game", "games");
        let players = plural(self.players.len(), "player", "players");
        match (self.kind, self.cycles) {
            (TournamentKind::Match, _) => format!("Match, {games}"),
            (TournamentKind::AllPlayAll, 1) => format!("All-play-all, {players}, {games}"),
            (TournamentKind::AllPlayAll, 2) => format!("Double round, {players}, {games}"),
            (TournamentKind::AllPlayAll, cycles) => format!("All-play-all {cycles} times, {players}, {games}"),
            (TournamentKind::Swiss, _) => format!("{}, {players}, {games}", plural(self.rounds, "round", "rounds")),
        }
    }

    /// What a reader needs to know besides the grid: its signs, and the games that are not in it.
    pub fn remarks(&self) -> Vec<String> {
        let any = |test: fn(&Meeting) -> bool| self.players.iter().flat_map(|player| &player.results).any(test);
        let remark = |games: usize, one, several| (games > 0).then(|| plural(games, one, several));
        let has_rounds = !any(|meeting| meeting.round.is_none());
        let remarks = [
            (self.kind == TournamentKind::Swiss).then(|| "12w½ is a draw with White against number 12.".to_owned()),
            (self.kind == TournamentKind::Swiss && !has_rounds).then(|| {
                "Not every round is known, so each player's games are in the order of their dates.".to_owned()
            }),
            any(|meeting| meeting.forfeit).then(|| "+, = and - were decided without play.".to_owned()),
            any(|meeting| meeting.points.is_none()).then(|| "* is unfinished, or its result is not known.".to_owned()),
            remark(self.missing_games, "game is missing.", "games are missing."),
            remark(self.playoff_games, "play-off game is not counted.", "play-off games are not counted."),
            remark(self.copies, "second copy of a game is not counted.", "second copies of games are not counted."),
        ];
        remarks.into_iter().flatten().chain(self.joined_spellings()).collect()
    }

    /// Those of the [remarks](Crosstable::remarks) that say which spellings were taken for one player.
    pub fn joined_spellings(&self) -> impl Iterator<Item = String> {
        self.players.iter().flat_map(|player| {
            player.other_spellings.iter().map(|other| format!("{other:?} is counted as {:?}.", player.name))
        })
    }

    /// One self-contained page to print.
    pub fn to_html(&self) -> String {
        let (title, grids) = (self.tournament.title(), self.grids());
        let event = self.tournament.event.as_deref().unwrap_or(&title);
        let width = grids.iter().map(Grid::printed_width).max().unwrap_or(0);
        let class = |grid: &Grid, column: usize, cell: &str| match column {
            1 => "name",
            _ if grid.results.contains(&column) => {
                if cell == Grid::SELF {
                    "self"
                } else {
                    "game"
                }
            }
            _ if column == grid.results.end => "points",
            _ => "number",
        };
        let body = html! {
            section.crosstable.wide[width > UPRIGHT_WIDTH].swiss[self.kind == TournamentKind::Swiss] style={ "--width: " (width) } {
                h1 { (event) }
                p { @if let Some(rest) = title.strip_prefix(&format!("{event}, ")) { (rest) br; } (self.description()) }
                @for grid in &grids {
                    table {
                        thead { tr { @for (column, heading) in grid.headings.iter().enumerate() {
                            th class=(class(grid, column, heading)) { (heading) }
                        } } }
                        tbody { @for row in &grid.rows { tr { @for (column, cell) in row.iter().enumerate() {
                            td class=(class(grid, column, cell)) { (cell) }
                        } } } }
                    }
                }
                p { small { (self.remarks().join(" ")) } }
            }
        };
        html::page(&title, body)
    }
}
