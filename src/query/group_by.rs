//! Totals of the selected games by groups. Each game is read no further than the dimensions need.

use std::ops::ControlFlow;

use foldhash::HashMap;

use super::spellings::Spellings;
use super::{CHUNK, Found, Games, Selection, Summary, Tallies, Total};
use crate::condition::{Condition, Origin, Test};
use crate::diagnostics::check_cancelled;
use crate::dimension::{Dimension, Group};
use crate::formats::read::Batch;
use crate::game::{Date, Outcome, Speed, Tags};
use crate::names::NameQuery;
use crate::notation::pgn::Header;
use crate::rules::{Color, Ending};
use crate::store::{Column, Columns, Database, Names, Row, Score};
use crate::{Result, pipeline};

/// The dimensions whose stored numbers fit in one key.
const PACKED: usize = 4;

/// A total for each combination of groups, in the order of the groups.
type Sorted = Vec<(Vec<Group>, Total)>;

/// The totals of some games, by their group in each dimension.
#[derive(Default)]
struct Grouped {
    totals: Tallies<Vec<Group>>,
    /// Each counts once, though it may be in two totals.
    games: u64,
}

/// A game's part in the totals.
#[derive(Clone, Copy)]
struct Counted {
    /// Whether it is seen from White's side, and from Black's.
    sides: [bool; 2],
    score: Score,
    plies: u32,
}

impl Counted {
    /// `named` says which sides the filter's player has, if it names one.
    #[inline]
    fn new(by: &[Dimension], named: Option<[bool; 2]>, score: Score, plies: u32) -> Counted {
        let is_per_player = by.iter().any(Dimension::is_per_player);
        let [white, black] = named.unwrap_or([true, true]);
        let sides = if is_per_player { [white, black] } else { [white || !black, !white && black] };
        Counted { sides, score, plies }
    }

    #[inline]
    fn sides(self) -> impl Iterator<Item = Color> {
        Color::ALL.into_iter().zip(self.sides).filter_map(|(side, is_seen)| is_seen.then_some(side))
    }
}

impl Grouped {
    fn add(&mut self, by: &[Dimension], game: Counted, group: impl Fn(&Dimension, Color) -> Group) {
        self.games += 1;
        for side in game.sides() {
            let groups = by.iter().map(|dimension| group(dimension, side));
            self.totals.of(groups.collect()).add(game.score, side, game.plies);
        }
    }

    fn merge(&mut self, other: Grouped) {
        self.games += other.games;
        self.totals.merge(other.totals, |groups| groups);
    }
}

impl Condition {
    /// The first player named, from whose side results are seen.
    fn player(&self) -> Option<&NameQuery> {
        let Test::Pairing(pairing) = self.tests.first().filter(|_| !self.is_inverted)? else { return None };
        Some(&pairing.player)
    }

    /// Whether that player has White, and Black, going by the name's letters.
    fn sides_of_player(&self, tags: &Tags) -> Option<[bool; 2]> {
        let Test::Pairing(pairing) = self.tests.first().filter(|_| !self.is_inverted)? else { return None };
        let fits = |query: &NameQuery, side| query.fits(tags.get(["White", "Black"][side]).unwrap_or("?"));
        Some([0, 1].map(|side| pairing.has_players(side, fits) && pairing.has_result(side, tags.result())))
    }

    /// Whether a game is selected, if its header tells.
    fn decide(&self, header: &Header, origin: Origin) -> Option<bool> {
        let mut passes = Some(true);
        for test in &self.tests {
            match test.on_tags(&header.tags, &|name| header.is_settled(name), origin, self.strictness) {
                Some(false) => return Some(self.is_inverted),
                holds => passes = passes.and(holds),
            }
        }
        passes.map(|_| !self.is_inverted)
    }
}

impl Games<'_> {
    /// The first player whom the filter names.
    pub(crate) fn player(&self) -> Option<&str> {
        self.condition.player().map(NameQuery::text)
    }

    /// Results are seen from the side of the filter's player; else from both sides if a dimension is per player; else
    /// from White's.
    pub(crate) fn group_by(self, by: &[Dimension]) -> Result<(Sorted, Summary)> {
        if let Some(selection) = self.selection().filter(|_| self.order.is_none()) {
            let is_stored = by.len() <= PACKED && by.iter().all(|dimension| column(dimension, Color::White).is_some());
            let (totals, games) = if is_stored { selection.group_columns(by) } else { selection.group_rows(by) }?;
            return Ok((totals, Summary { games, total: Some(games), ..Summary::default() }));
        }
        let (condition, mut all) = (self.condition.clone(), Grouped::default());
        let counted = |tags: &Tags, plies| Counted::new(by, condition.sides_of_player(tags), Score::of(tags), plies);
        let needs_game = by.iter().any(Dimension::needs_moves) || self.options.notation.is_some();
        let skim = |sum: &mut Grouped, batch: &mut Batch, spellings: &mut Spellings| {
            if needs_game {
                return 0;
            }
            batch.skim(|header, plies, origin| {
                let is_settled = |dimension: &Dimension| match dimension {
                    Dimension::Tag(name) => header.is_settled(name),
                    _ => true,
                };
                let is_selected = condition.decide(header, origin);
                if is_selected != Some(true) || !header.has_final_date || !by.iter().all(is_settled) {
                    return is_selected == Some(false);
                }
                let Some(plies) = plies() else { return false };
                spellings.add(&header.tags);
                sum.add(by, counted(&header.tags, plies), |dimension, side| {
                    dimension.group_of_tags(&header.tags, side)
                });
                true
            });
            sum.games
        };
        let add = |sum: &mut Grouped, Found { game, .. }| {
            let plies = game.mainline().moves().len() as u32;
            sum.add(by, counted(game.tags(), plies), |dimension, side| dimension.group(&game, side));
        };
        let mut merge = |sum| {
            all.merge(sum);
            Ok(())
        };
        let summary = match self.order {
            Some(_) => self.fold(add, merge)?,
            None => self.read_skimming(None, skim, add, |sum| merge(sum).map(ControlFlow::Continue))?,
        };
        Ok((all.totals.into_sorted(), summary))
    }
}

/// The column that decides a dimension. A rating's takes both players'.
fn column(dimension: &Dimension, side: Color) -> Option<Column> {
    Some(match dimension {
        Dimension::Year | Dimension::Month => Column::Date,
        Dimension::Rating(_) => Column::WhiteElo,
        Dimension::Speed => Column::Speed,
        Dimension::Result => Column::Result,
        Dimension::Eco | Dimension::Opening => Column::Opening,
        Dimension::Event => Column::Event,
        Dimension::Player => side.fold_wb(Column::White, Column::Black),
        Dimension::Opponent => side.fold_wb(Column::Black, Column::White),
        Dimension::Ending => Column::Ending,
        Dimension::Move(_) | Dimension::Tag(_) => return None,
    })
}

/// A column's value, less whatever the dimension does not tell apart.
#[inline]
fn code(dimension: &Dimension, value: u32, score: Score) -> u32 {
    match dimension {
        Dimension::Year => score.year.into(),
        Dimension::Month => Date::from_bits(value).month().map_or(0, |_| value & !31),
        Dimension::Rating(width) => match Group::band(score.ratings, *width) {
            Group::Number(band) => band + 1,
            _ => 0,
        },
        _ => value,
    }
}

/// The group that each of some [`code`]s stands for. Any other is unknown.
fn groups_of_codes(
    database: &Database,
    dimension: &Dimension,
    codes: impl Iterator<Item = u32>,
) -> Result<HashMap<u32, Group>> {
    let mut groups: HashMap<_, _> = codes.map(|code| (code, Group::Unknown)).collect();
    let mut name = |code: u32, name: &str| {
        groups.entry(code).and_modify(|group| *group = Group::text(Some(name)));
    };
    match dimension {
        Dimension::Event => database.each_name(Names::Events, name)?,
        Dimension::Player | Dimension::Opponent => database.each_name(Names::Players, name)?,
        Dimension::Eco => database.openings()?.iter().for_each(|(&id, opening)| name(id, &opening.eco)),
        Dimension::Opening => database.openings()?.iter().for_each(|(&id, opening)| name(id, &opening.name)),
        Dimension::Speed => Speed::ALL.into_iter().for_each(|speed| name(speed as u32, speed.name())),
        Dimension::Result => Outcome::ALL.into_iter().for_each(|result| name(result as u32, result.as_str())),
        Dimension::Ending => Ending::ALL.into_iter().for_each(|ending| name(ending as u32, ending.name())),
        _ => {
            for (&code, group) in groups.iter_mut().filter(|(code, _)| **code > 0) {
                *group = match dimension {
                    Dimension::Month => Group::month(Date::from_bits(code)),
                    Dimension::Rating(_) => Group::Number(code - 1),
                    _ => Group::Number(code),
                };
            }
        }
    }
    Ok(groups)
}

/// Some numbers as one, which sorts as they do.
#[inline]
fn pack(parts: impl Iterator<Item = u32>) -> u128 {
    parts.fold(0, |key, part| key << 32 | u128::from(part))
}

/// The groups of one dimension in order, and each code's place among them.
#[derive(Default)]
struct Ranked {
    groups: Vec<Group>,
    ranks: HashMap<u32, u32>,
}

impl Ranked {
    fn new(groups: HashMap<u32, Group>) -> Ranked {
        let (mut sorted, mut ranked): (Vec<_>, _) = (groups.into_iter().collect(), Ranked::default());
        sorted.sort_unstable_by(|a, b| a.1.cmp(&b.1));
        for (code, group) in sorted {
            if ranked.groups.last() != Some(&group) {
                ranked.groups.push(group);
            }
            ranked.ranks.insert(code, ranked.groups.len() as u32 - 1);
        }
        ranked
    }
}

impl Selection<'_> {
    /// A function from an offset to that game's part in the totals.
    fn counter(&self, by: &[Dimension], columns: &Columns) -> Result<impl Fn(u32) -> Counted> {
        let (score_of, plies) = (columns.scores()?, columns.get(Column::Plies)?);
        let plays = self.header_filter.plays(columns)?.filter(|_| !self.conditions.is_inverted);
        Ok(move |offset| {
            let named = plays.as_ref().map(|plays| [plays(offset, 0), plays(offset, 1)]);
            Counted::new(by, named, score_of(offset), plies.get(offset))
        })
    }

    fn group_columns(&self, by: &[Dimension]) -> Result<(Sorted, u64)> {
        // The totals stand apart from their keys, so that the table of a million lookups stays small.
        let (mut places, mut totals, mut games) = (HashMap::<u128, u32>::default(), Vec::<Total>::new(), 0);
        let mut parts = Vec::new();
        self.each_segment(|_, columns, offsets| {
            let of_side = |side| by.iter().filter_map(move |dimension| column(dimension, side));
            let values = Color::ALL.map(|side| of_side(side).map(|column| columns.get(column)).collect());
            let [white, black]: [Result<Vec<_>>; 2] = values;
            let (values, counted) = ([white?, black?], self.counter(by, columns)?);
            for some in offsets.chunks(CHUNK) {
                parts.clear();
                for &offset in some {
                    let game = counted(offset);
                    for side in game.sides() {
                        let stored = by.iter().zip(&values[usize::from(side.is_black())]);
                        let codes = stored.map(|(dimension, values)| code(dimension, values.get(offset), game.score));
                        parts.push((pack(codes), 0, side, game));
                    }
                }
                // With many groups each step misses the cache. In loops of their own, the misses overlap.
                for (key, place, ..) in &mut parts {
                    let next = places.len() as u32;
                    *place = *places.entry(*key).or_insert(next);
                }
                totals.resize_with(places.len(), Total::default);
                std::hint::black_box(parts.iter().map(|part| totals[part.1 as usize].plies).sum::<u64>());
                for &(_, place, side, game) in &parts {
                    totals[place as usize].add(game.score, side, game.plies);
                }
            }
            games += offsets.len() as u64;
            Ok(ControlFlow::Continue(()))
        })?;
        let part = |key: u128, level: usize| (key >> (32 * (by.len() - 1 - level))) as u32;
        let names = by.iter().enumerate().map(|(level, dimension)| {
            groups_of_codes(self.database, dimension, places.keys().map(|&key| part(key, level))).map(Ranked::new)
        });
        let names = names.collect::<Result<Vec<_>>>()?;
        let ranks = |key| pack(names.iter().enumerate().map(|(level, names)| names.ranks[&part(key, level)]));
        let mut ranked: Vec<_> = places.into_iter().map(|(key, place)| (ranks(key), place)).collect();
        ranked.sort_unstable();
        // Several codes may have one name, as the openings of one ECO code do.
        let sorted = ranked.chunk_by(|a, b| a.0 == b.0).map(|alike| {
            let mut total = Total::default();
            alike.iter().for_each(|&(_, place)| total.merge(&totals[place as usize]));
            let group = |(level, names): (usize, &Ranked)| names.groups[part(alike[0].0, level) as usize].clone();
            (names.iter().enumerate().map(group).collect(), total)
        });
        Ok((sorted.collect(), games))
    }

    fn group_rows(&self, by: &[Dimension]) -> Result<(Sorted, u64)> {
        let (mut all, needs_game) = (Grouped::default(), by.iter().any(Dimension::needs_moves));
        let add = |sum: &mut Grouped, counted, row: Row| match needs_game {
            true => row.game().map(|game| sum.add(by, counted, |dimension, side| dimension.group(&game, side))),
            false => {
                row.tags().map(|tags| sum.add(by, counted, |dimension, side| dimension.group_of_tags(&tags, side)))
            }
        };
        self.each_segment(|segment, columns, offsets| {
            let counted = self.counter(by, columns)?;
            let (ids, games): (Vec<_>, Vec<_>) = offsets.iter().map(|&at| (segment.id_at(at), counted(at))).unzip();
            let read = |(ids, games): (&[u64], &[Counted])| {
                let (mut sum, mut games) = (Grouped::default(), games.iter());
                self.database.each_row(ids, |row| games.next().map_or(Ok(()), |&game| add(&mut sum, game, row)))?;
                Ok((sum, ids[0]))
            };
            pipeline::map_ordered(ids.chunks(CHUNK).zip(games.chunks(CHUNK)).collect(), read, |(sum, id)| {
                all.merge(sum);
                self.report(id);
                check_cancelled(self.observer)
            })?;
            Ok(ControlFlow::Continue(()))
        })?;
        Ok((all.totals.into_sorted(), all.games))
    }
}
