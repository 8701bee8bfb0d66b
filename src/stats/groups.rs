//! Games counted and scored by groups.

use std::cmp::{Ordering, Reverse};

use serde::ser::{Serialize, SerializeMap, SerializeStruct, Serializer};

use crate::Result;
use crate::cold_sort::ColdSort;
use crate::diagnostics::Observer;
use crate::dimension::{Dimension, Group};
use crate::query::{Figures, Filter, Games, Selection, Summary, Total};
use crate::store::Database;

/// The fields that every group has in JSON, after those of its dimensions.
#[rustfmt::skip]
pub const GROUP_FIELDS: [&str; 12] = [
    "games", "share", "white", "draws", "black", "wins", "losses", "score", "averageRating", "performance",
    "averagePlies", "lastYear",
];

/// The order of the groups.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum GroupOrder {
    /// By each dimension in turn: by value where it [has an order](Dimension::is_ordered), and else the commonest first.
    #[default]
    Natural,
    /// By the groups' values or names.
    Name,
    /// The most games first.
    Games,
    /// The best score first.
    Score,
    /// The highest share of draws first.
    Draws,
    /// The highest mean rating first.
    Rating,
    /// The longest games first.
    Length,
}

impl GroupOrder {
    /// Each under the name that front ends give it.
    pub const NAMES: &[(&str, GroupOrder)] = &[
        ("natural", GroupOrder::Natural),
        ("name", GroupOrder::Name),
        ("games", GroupOrder::Games),
        ("score", GroupOrder::Score),
        ("draws", GroupOrder::Draws),
        ("rating", GroupOrder::Rating),
        ("length", GroupOrder::Length),
    ];
}

impl Filter {
    /// Whether it has a player's name that is neither exact nor a wildcard. Only a database can tell who that is.
    pub fn names_a_person(&self) -> bool {
        self.clone().names_mut().any(|query| query.means_one_person())
    }
}

/// How to group games.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct StatsOptions {
    /// With none, all the games are one group.
    pub by: Vec<Dimension>,
    /// The order of the groups.
    pub sort: GroupOrder,
    /// Smaller groups are left out.
    pub min_games: u64,
}

/// What the games of one group come to.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GroupStats {
    /// Its value in each dimension.
    pub groups: Vec<Group>,
    /// The score and the performance are White's, and the mean rating is of both sides, unless the statistics are
    /// [by player](Statistics::by_player).
    pub figures: Figures,
    /// The games won by the side whose score it is.
    pub wins: u64,
    /// The games lost by that side.
    pub losses: u64,
    /// The mean length of the mainlines.
    pub average_plies: f64,
}

/// Some games by groups. In JSON, each of its `groups` is as [`Statistics::rows`] gives it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Statistics {
    /// All the games selected, each counted once.
    pub games: u64,
    /// What each dimension's field is called. Where two names would clash, it is the dimension in full, as `move:2`.
    pub fields: Vec<String>,
    /// Whether results are seen from a player's side: that of `player`, or else that of each in turn.
    pub by_player: bool,
    /// The first player whom the filter names.
    pub player: Option<String>,
    /// In the order asked for.
    pub groups: Vec<GroupStats>,
}

impl Games<'_> {
    /// Counts and scores the games by groups, in memory that grows only with the groups.
    ///
    /// A database answers from its stored columns where it can. A file's game that an import would set aside does
    /// not count. A name in the filter takes everyone whom it fits; [`Database::statistics`] takes one person.
    ///
    /// ```
    /// use tabiya::query::Sources;
    /// use tabiya::stats::StatsOptions;
    /// use tabiya::{Filter, Group, Input, ReadOptions};
    ///
    /// let text = "1. e4 c5 0-1\n\n1. d4 d5 1/2-1/2\n\n1. e4 e5 1-0";
    /// let mut sources = Sources::open([Input::stream(text.as_bytes())], &ReadOptions::default())?;
    /// let mut options = StatsOptions::default();
    /// options.by = vec!["move:1".parse().unwrap()];
    /// let (statistics, _) = sources.select(&Filter::default(), &())?.statistics(&options)?;
    /// let first = &statistics.groups[0];
    /// assert_eq!((&first.groups[0], first.figures.games), (&Group::Text("e4".to_owned()), 2));
    /// # Ok::<(), tabiya::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`Games::fold`].
    pub fn statistics(self, options: &StatsOptions) -> Result<(Statistics, Summary)> {
        let player = self.player().map(str::to_owned);
        let (totals, summary) = self.group_by(&options.by)?;
        let by_player = player.is_some() || options.by.iter().any(Dimension::is_per_player);
        let describe = |(groups, total)| GroupStats::new(groups, &total, summary.games, by_player);
        let mut groups: Vec<_> = totals.into_iter().map(describe).collect();
        sort(&mut groups, options);
        groups.retain(|group| group.figures.games >= options.min_games);
        Ok((Statistics { games: summary.games, fields: fields(&options.by), by_player, player, groups }, summary))
    }
}

impl Database {
    /// As [`Games::statistics`], but each name in the filter means [one person](Database::one_person_each), unless the
    /// games are grouped by [`Dimension::Player`], which shows the namesakes apart. [`Summary::names`] has the
    /// spellings that were counted.
    ///
    /// # Errors
    /// As for [`Database::one_person_each`] and [`Database::search`].
    pub fn statistics(
        &self,
        filter: &Filter,
        options: &StatsOptions,
        observer: &dyn Observer,
    ) -> Result<(Statistics, Summary)> {
        let _snapshot = self.snapshot()?;
        let filter = if options.by.contains(&Dimension::Player) { filter } else { &self.one_person_each(filter)? };
        let selection = Selection::new(self, filter, observer)?;
        let (statistics, summary) = Games::from(&selection).statistics(options)?;
        Ok((statistics, Summary { names: selection.names().to_vec(), ..summary }))
    }
}

impl GroupStats {
    fn new(groups: Vec<Group>, total: &Total, among: u64, by_player: bool) -> GroupStats {
        let mut figures = total.figures(among);
        if !by_player {
            figures.average_rating = total.mean_of_both_sides();
        }
        let average_plies = (10.0 * total.plies as f64 / figures.games as f64).round() / 10.0;
        GroupStats { groups, figures, wins: total.wins, losses: total.losses, average_plies }
    }

    /// The draws' part of the finished games.
    pub fn draw_rate(&self) -> Option<f64> {
        let finished = self.wins + self.figures.draws + self.losses;
        (finished > 0).then(|| self.figures.draws as f64 / finished as f64)
    }
}

fn fields(by: &[Dimension]) -> Vec<String> {
    let clashes = |name| GROUP_FIELDS.contains(&name) || by.iter().filter(|other| other.name() == name).count() > 1;
    by.iter().map(|one| if clashes(one.name()) { one.to_string() } else { one.name().to_owned() }).collect()
}

/// The groups come in the order of their values.
fn sort(groups: &mut Vec<GroupStats>, options: &StatsOptions) {
    let key: fn(&GroupStats) -> Option<f64> = match options.sort {
        GroupOrder::Natural => return sort_naturally(&mut std::mem::take(groups), &options.by, 0, groups),
        GroupOrder::Name => return,
        GroupOrder::Games => |group| Some(group.figures.games as f64),
        GroupOrder::Score => |group| group.figures.score,
        GroupOrder::Draws => GroupStats::draw_rate,
        GroupOrder::Rating => |group| group.figures.average_rating.map(f64::from),
        GroupOrder::Length => |group| Some(group.average_plies),
    };
    let rank = |group: &GroupStats| (key(group), group.figures.games);
    groups.cold_sort_by(|a, b| rank(b).partial_cmp(&rank(a)).unwrap_or(Ordering::Equal));
}

/// Adds to `sorted` some groups that are alike in the dimensions before `level`.
fn sort_naturally(groups: &mut [GroupStats], by: &[Dimension], level: usize, sorted: &mut Vec<GroupStats>) {
    let Some(dimension) = by.get(level) else {
        return sorted
            .extend(groups.iter_mut().map(|one| GroupStats { groups: std::mem::take(&mut one.groups), ..*one }));
    };
    let mut runs: Vec<_> = groups.chunk_by_mut(|a, b| a.groups[level] == b.groups[level]).collect();
    runs.sort_by_cached_key(|run| {
        let (group, games) = (&run[0].groups[level], run.iter().map(|group| group.figures.games).sum::<u64>());
        (*group == Group::Unknown, dimension.place(group), Reverse(if dimension.is_ordered() { 0 } else { games }))
    });
    runs.into_iter().for_each(|run| sort_naturally(run, by, level + 1, sorted));
}

struct Row<'a>(&'a [String], &'a GroupStats);

impl Serialize for Row<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (GroupStats { groups, figures, wins, losses, average_plies }, mut map) =
            (self.1, serializer.serialize_map(None)?);
        self.0.iter().zip(groups).try_for_each(|(field, group)| map.serialize_entry(field, group))?;
        map.serialize_entry("games", &figures.games)?;
        map.serialize_entry("share", &figures.share)?;
        map.serialize_entry("white", &figures.white)?;
        map.serialize_entry("draws", &figures.draws)?;
        map.serialize_entry("black", &figures.black)?;
        map.serialize_entry("wins", wins)?;
        map.serialize_entry("losses", losses)?;
        map.serialize_entry("score", &figures.score)?;
        map.serialize_entry("averageRating", &figures.average_rating)?;
        map.serialize_entry("performance", &figures.reliable_performance())?;
        map.serialize_entry("averagePlies", average_plies)?;
        map.serialize_entry("lastYear", &figures.last_year)?;
        map.end()
    }
}

impl Statistics {
    /// Each group as a flat object: the [`fields`](Statistics::fields), and then the [`GROUP_FIELDS`].
    pub fn rows(&self) -> impl Iterator<Item = impl Serialize> {
        self.groups.iter().map(|group| Row(&self.fields, group))
    }
}

impl Serialize for Statistics {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_struct("Statistics", 5)?;
        object.serialize_field("games", &self.games)?;
        object.serialize_field("fields", &self.fields)?;
        object.serialize_field("byPlayer", &self.by_player)?;
        object.serialize_field("player", &self.player)?;
        object.serialize_field("groups", &self.rows().collect::<Vec<_>>())?;
        object.end()
    }
}
