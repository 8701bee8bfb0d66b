//! The order of selected games, and which part of it is wanted. A database sorts ids by its columns; the games of files
//! wait in a spool.

use std::collections::BinaryHeap;
use std::ops::ControlFlow;

use super::{CHUNK, Found, Games, Selection, Summary};
use crate::condition::cql::Cql;
use crate::condition::{Condition, IdList};
use crate::diagnostics::{Observer, check_cancelled};
use crate::game::Game;
use crate::rules::Color;
use crate::store::{Column, Id, PackedGame, Spool};
use crate::{Result, pipeline};

/// With a limit up to this, the best ranks so far are kept in memory, and games that cannot be wanted are not spooled.
const RANKS_IN_MEMORY: usize = 1 << 20;

/// The order of a list. Ties are in import order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sort {
    /// The order of the filter's CQL `sort` or its `id`, if it has one, and otherwise that of the import or the files.
    #[default]
    Id,
    /// Latest first.
    Date,
    /// By the sum of the two ratings, highest first.
    Rating,
    /// Longest first.
    Length,
}

impl Sort {
    /// Each order under the name that front ends give it.
    pub const NAMES: [(&str, Sort); 4] =
        [("id", Sort::Id), ("date", Sort::Date), ("rating", Sort::Rating), ("length", Sort::Length)];

    /// The columns whose sum is a stored game's [value](Sort::value).
    fn columns(self) -> &'static [Column] {
        match self {
            Sort::Id => &[],
            Sort::Date => &[Column::Date],
            Sort::Rating => &[Column::WhiteElo, Column::BlackElo],
            Sort::Length => &[Column::Plies],
        }
    }

    /// What a game is sorted by, the greatest first.
    fn value(self, game: &Game) -> u64 {
        match self {
            Sort::Id => 0,
            Sort::Date => game.date().bits().into(),
            Sort::Rating => Color::ALL.iter().filter_map(|&side| game.tags().rating(side)).map(u64::from).sum(),
            Sort::Length => game.mainline().moves().len() as u64,
        }
    }
}

/// Which part of a list to return.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct SearchOptions {
    /// The order.
    pub sort: Sort,
    /// Turns the order round. Games with no date or no rating stay last.
    pub reverse: bool,
    /// How many games to skip.
    pub offset: usize,
    /// How many games to return at most; `None` is all.
    pub limit: Option<usize>,
}

/// [`SearchOptions`] as they apply to one condition.
pub(super) struct Order<'a> {
    options: SearchOptions,
    /// The ids asked for, unless they rise.
    listed: Option<&'a IdList>,
    /// The queries whose `sort` gives the order.
    queries: Vec<&'a Cql>,
}

impl<'a> Order<'a> {
    pub(super) fn new(options: &SearchOptions, condition: &'a Condition) -> Order<'a> {
        let queries = condition.queries().filter(|query| options.sort == Sort::Id && query.sorts()).collect();
        Order { options: *options, listed: condition.listed_ids().filter(|ids| !ids.rises()), queries }
    }

    fn is_as_read(&self) -> bool {
        self.options.sort == Sort::Id && !self.options.reverse && self.listed.is_none() && self.queries.is_empty()
    }

    /// Whether it wants every game, as it comes.
    pub(super) fn is_plain(&self) -> bool {
        self.is_as_read() && self.options.offset == 0 && self.options.limit.is_none()
    }

    /// After how many games the reading stops, if it does.
    pub(super) fn enough(&self) -> Option<u64> {
        self.options.limit.filter(|_| self.is_as_read()).map(|_| self.wanted() as u64)
    }

    /// How many of the first games it takes to fill the page.
    fn wanted(&self) -> usize {
        self.options.limit.map_or(usize::MAX, |limit| limit.saturating_add(self.options.offset))
    }

    /// Whether the page is full once this many games have been read.
    fn may_stop_at(&self, games: u64) -> bool {
        self.is_as_read() && games >= self.wanted() as u64
    }

    /// A game's place in the order of the queries, the least first.
    fn query_rank(&self, game: &Game) -> Result<Vec<u8>> {
        let mut rank = Vec::new();
        for query in &self.queries {
            rank.extend(query.matches(game)?.iter().flat_map(|found| found.sort_key.to_bytes(self.options.reverse)));
        }
        Ok(rank)
    }

    /// The least comes first. `place` rises from game to game as they are read, and is below 2^44.
    fn rank(&self, value: u64, number: u64, place: u64) -> u64 {
        match (self.options.sort, self.options.reverse) {
            _ if !self.queries.is_empty() => 0,
            (Sort::Id, reverse) => {
                let rank = u64::from(self.listed.and_then(|ids| ids.item_of(number)).unwrap_or(0)) << 44 | place;
                if reverse { !rank } else { rank }
            }
            (_, false) => !value,
            (Sort::Length, true) => value,
            // An unknown value is 0.
            (_, true) => value.wrapping_sub(1),
        }
    }
}

impl Selection<'_> {
    /// One page, and the number of games in all if it was found on the way.
    pub(super) fn quick_page(&self, order: &Order) -> Result<(Vec<Id>, Option<u64>)> {
        let (ids, count) = self.page(&order.options, !self.reads_games())?;
        Ok((ids, (!self.reads_games() || !order.may_stop_at(count)).then_some(count)))
    }

    /// The ids of one page of the list, and the number of games in all. Unless that `total` is
    /// wanted, the search may stop when the page is full and count short.
    pub fn page(&self, options: &SearchOptions, total: bool) -> Result<(Vec<Id>, u64)> {
        let order = Order::new(options, &self.conditions);
        if !order.queries.is_empty() {
            return self.page_by_queries(&order);
        }
        let (wanted, in_order) = (order.wanted(), order.is_as_read());
        let (mut ranked, mut count) = (Vec::<(u64, Id)>::new(), 0);
        let may_stop = !total && in_order && options.limit.is_some();
        self.each_part(
            if may_stop && self.reads_games() { CHUNK as u32 } else { u32::MAX },
            |segment, columns, offsets| {
                count += offsets.len() as u64;
                let values = options.sort.columns().iter().map(|&one| columns.get(one)).collect::<Result<Vec<_>>>()?;
                let room = if in_order { wanted - ranked.len() } else { usize::MAX };
                ranked.extend(offsets.iter().take(room).map(|&offset| {
                    let id = segment.id_at(offset);
                    (order.rank(values.iter().map(|values| u64::from(values.get(offset))).sum(), id, id), id)
                }));
                if ranked.len() > wanted {
                    ranked.select_nth_unstable(wanted);
                    ranked.truncate(wanted);
                }
                let is_full = !total && order.may_stop_at(count);
                Ok(if is_full { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
            },
        )?;
        ranked.sort_unstable();
        Ok((ranked.into_iter().skip(options.offset).map(|(_, id)| id).collect(), count))
    }

    /// No column has the values of a CQL `sort`, so each selected game is read.
    fn page_by_queries(&self, order: &Order) -> Result<(Vec<Id>, u64)> {
        let (database, mut best, mut count) = (self.database, BinaryHeap::new(), 0);
        let rank = |ids: &[Id]| {
            let mut ranked = Vec::new();
            database.each_row(ids, |row| order.query_rank(&row.game()?).map(|rank| ranked.push((rank, row.id()))))?;
            Ok(ranked)
        };
        self.each_run(|ids| {
            count += ids.len() as u64;
            pipeline::map_ordered(ids.chunks(CHUNK).collect(), rank, |ranked| {
                best.extend(ranked);
                while best.len() > order.wanted() {
                    best.pop();
                }
                check_cancelled(self.observer)
            })
        })?;
        Ok((best.into_sorted_vec().into_iter().skip(order.options.offset).map(|(_, id)| id).collect(), count))
    }
}

impl Games<'_> {
    /// [`Games::fold`] over a page of the games of files. In their own order, they are read no further than it needs.
    pub(super) fn fold_through_spool<T: Default + Send>(
        self,
        order: &Order,
        add: impl Fn(&mut T, Found) + Sync,
        consume: impl FnMut(T) -> Result<()>,
    ) -> Result<Summary> {
        let (observer, wanted, SearchOptions { sort, offset, limit, .. }) =
            (self.observer, order.wanted(), order.options);
        let (mut spool, mut best, mut place) = (Spool::new()?, BinaryHeap::new(), 0);
        let pack = |run: &mut Vec<_>, found: Found| {
            run.push((sort.value(&found.game), order.query_rank(&found.game), found.pack()));
        };
        let summary = self.read(None, pack, |run| {
            for (value, query_rank, game) in run {
                let rank = (order.rank(value, game.number, place), query_rank?);
                place += 1;
                if wanted <= RANKS_IN_MEMORY {
                    best.push((rank.clone(), place));
                    if best.len() > wanted && best.pop().is_some_and(|(_, worst)| worst == place) {
                        continue;
                    }
                }
                spool.push(rank.0, &rank.1, &game)?;
            }
            Ok(if order.may_stop_at(place) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        let limit = limit.unwrap_or(usize::MAX);
        fold_packed(|send| spool.read(0..=u64::MAX, offset, limit, send), observer, add, consume)?;
        Ok(Summary { games: place.saturating_sub(offset as u64).min(limit as u64), ..summary })
    }
}

impl Found {
    pub(super) fn pack(self) -> PackedGame {
        PackedGame::new(&self.game, self.id, self.number, self.source)
    }
}

/// [`Games::fold`] over the games that come out of a spool.
pub(super) fn fold_packed<T: Default + Send>(
    read: impl FnOnce(&mut dyn FnMut(Vec<PackedGame>) -> Result<()>) -> Result<()> + Send,
    observer: &dyn Observer,
    add: impl Fn(&mut T, Found) + Sync,
    mut consume: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    let work = |run: Vec<PackedGame>| -> Result<T> {
        let mut sum = T::default();
        for packed in run {
            add(&mut sum, Found { game: packed.game()?, id: packed.id, number: packed.number, source: packed.source });
        }
        Ok(sum)
    };
    pipeline::ordered(pipeline::default_depth(), read, work, |sum| {
        check_cancelled(observer).and(sum).and_then(&mut consume)
    })
}
