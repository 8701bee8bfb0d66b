//! Rules out, by the columns and the index, the games that a CQL query cannot match.

use std::ops::RangeInclusive;

use fixedbitset::FixedBitSet;

use crate::Result;
use crate::condition::cql::Prerequisite;
use crate::game::Date;
use crate::rules::{Key, Variant};
use crate::store::{Column, Columns, Database, Found, Names};

/// A [`Prerequisite`] bound to one database.
pub(super) enum BoundPrerequisite {
    All(Vec<BoundPrerequisite>),
    Any(Vec<BoundPrerequisite>),
    Between(Column, RangeInclusive<i64>),
    Among(Column, FixedBitSet),
    Years(RangeInclusive<i64>),
    Keys(Vec<Key>),
}

impl BoundPrerequisite {
    pub(super) fn new(database: &Database, prerequisite: &Prerequisite) -> Result<BoundPrerequisite> {
        let each = |parts: &[_]| parts.iter().map(|part| Self::new(database, part)).collect::<Result<_>>();
        let is = |column, value| Self::Between(column, value..=value);
        let named = |names, column, text: &str| {
            let mut ids = FixedBitSet::new();
            database.each_name(names, |id, name| ids.extend(name.contains(text).then_some(id as usize)))?;
            Ok(Self::Among(column, ids))
        };
        Ok(match prerequisite {
            Prerequisite::All(parts) => Self::All(each(parts)?),
            Prerequisite::Any(parts) => Self::Any(each(parts)?),
            Prerequisite::Result(result) => is(Column::Result, *result as i64),
            Prerequisite::Ending(ending) => is(Column::Ending, *ending as i64),
            Prerequisite::Year(years) => Self::Years(years.clone()),
            Prerequisite::Rating(color, range) => {
                Self::Between(color.fold_wb(Column::WhiteElo, Column::BlackElo), range.clone())
            }
            Prerequisite::FewestPlies(plies) => Self::Between(Column::Plies, *plies..=i64::MAX),
            Prerequisite::Player(color, text) => {
                return named(Names::Players, color.fold_wb(Column::White, Column::Black), text);
            }
            Prerequisite::Event(text) => return named(Names::Events, Column::Event, text),
            Prerequisite::Keys(keys) => {
                let other_rules =
                    [Variant::Chess960, Variant::Shatranj].map(|rules| is(Column::Variant, rules as i64 + 1));
                let parts = [Self::Keys(keys.clone()), is(Column::SetUp, 1)];
                Self::Any(parts.into_iter().chain(other_rules).collect())
            }
        })
    }

    /// The offsets in a segment that pass. Some may be those of deleted games.
    pub(super) fn passing(&self, database: &Database, columns: &Columns) -> Result<FixedBitSet> {
        let segment = columns.segment();
        let mut games = FixedBitSet::with_capacity(segment.span as usize);
        match self {
            Self::All(parts) => {
                games.insert_range(..);
                for part in parts {
                    games &= part.passing(database, columns)?;
                }
            }
            Self::Any(parts) => {
                for part in parts {
                    games |= part.passing(database, columns)?;
                }
            }
            Self::Between(column, range) => mark(&mut games, columns, *column, |value| range.contains(&value.into()))?,
            Self::Among(column, ids) => mark(&mut games, columns, *column, |id| ids.contains(id as usize))?,
            Self::Years(years) => mark(&mut games, columns, Column::Date, |date| {
                Date::from_bits(date).year().is_some_and(|year| years.contains(&year.into()))
            })?,
            // The candidates need no confirming, since the query itself is run on them.
            Self::Keys(keys) => {
                for &key in keys {
                    match database.find(segment, key)? {
                        Found::Common(row) => {
                            games.extend(database.postings(segment, row)?.iter().map(|game| game.offset as usize));
                        }
                        Found::Candidates(offsets) => games.extend(offsets.iter().map(|&offset| offset as usize)),
                    }
                }
            }
        }
        Ok(games)
    }
}

fn mark(games: &mut FixedBitSet, columns: &Columns, column: Column, passes: impl Fn(u32) -> bool) -> Result<()> {
    let values = columns.get(column)?;
    (0..games.len()).for_each(|offset| games.set(offset, passes(values.get(offset as u32))));
    Ok(())
}
