//! The selected games of any sources: files, pipes and databases.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use super::order::Order;
use super::spellings::Spellings;
use super::stored::{self, StoredGames, Which};
use super::{Filter, NameMatch, SearchOptions, Selection};
use crate::condition::Condition;
use crate::diagnostics::Observer;
use crate::formats::read::{self, Batch, Driver, Entry, Faults, Input, Source, Step};
use crate::game::{Game, GameId};
use crate::notation::ReadOptions;
use crate::pipeline::Pool;
use crate::store::{Database, Id};
use crate::{Error, Result};

/// The files, streams and databases that some inputs stand for.
pub struct Sources {
    pub(crate) list: Vec<Box<dyn Source>>,
    pub(super) options: ReadOptions,
    /// Opened by [`Sources::select`], if it is the only source.
    database: Option<Database>,
}

impl Sources {
    /// Lists the sources, and reads none of them yet.
    ///
    /// # Errors
    /// [`Error::Input`] if a path names nothing, and [`Error::Invalid`] for an unknown encoding.
    pub fn open(inputs: impl IntoIterator<Item = impl Into<Input>>, options: &ReadOptions) -> Result<Sources> {
        read::given_encoding(options)?;
        let list = read::expand(inputs.into_iter().map(Into::into).collect(), &stored::claim)?;
        Ok(Sources { list, options: options.clone(), database: None })
    }

    /// The regular files among them.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.list.iter().filter_map(|source| source.info().path.as_deref())
    }

    /// The path of the only source, if that is a database.
    pub fn database_path(&self) -> Option<&Path> {
        let [only] = &self.list[..] else { return None };
        only.info().path.as_deref().filter(|path| !only.info().in_folder && Database::is_database(path))
    }

    /// The games that a filter selects. Files and streams can be selected from only once.
    ///
    /// # Errors
    /// As for [`Database::open`] and [`Database::search`].
    pub fn select<'a>(&'a mut self, filter: &Filter, observer: &'a dyn Observer) -> Result<Games<'a>> {
        if let Some(database) = self.database_path().map(|path| Database::open_with(path, observer)).transpose()? {
            return Selection::new(self.database.insert(database), filter, observer).map(Games::from);
        }
        self.list.iter_mut().for_each(|source| source.restrict(filter));
        let (origin, condition) = (Origin::Read(std::mem::take(&mut self.list)), filter.condition()?);
        Ok(Games { origin, condition, order: None, options: self.options.clone(), observer })
    }
}

/// The games that a filter selects from [`Sources`], or from a database by way of a [`Selection`]. They are read once,
/// on all cores and in bounded memory.
///
/// ```
/// use tabiya::query::Sources;
/// use tabiya::{Filter, Input, ReadOptions};
///
/// let text = "[White \"Tal\"]\n\n1. e4 c5 *\n\n[White \"Botvinnik\"]\n\n1. c4 *";
/// let mut sources = Sources::open([Input::stream(text.as_bytes())], &ReadOptions::default())?;
/// let (filter, mut plies) = (Filter::default().with("white", "Tal")?, 0);
/// let add = |sum: &mut usize, found: tabiya::query::Found| *sum += found.game.mainline().moves().len();
/// sources.select(&filter, &())?.fold(add, |sum| Ok(plies += sum))?.check()?;
/// assert_eq!(plies, 2);
/// # Ok::<(), tabiya::Error>(())
/// ```
pub struct Games<'a> {
    origin: Origin<'a>,
    /// A database has applied it to its games by the time that they are read.
    pub(super) condition: Condition,
    pub(super) order: Option<SearchOptions>,
    pub(super) options: ReadOptions,
    pub(super) observer: &'a dyn Observer,
}

/// What a worker has made of a run of games, if it had any.
type AnySum = Option<Box<dyn std::any::Any + Send>>;

enum Origin<'a> {
    Owned(Box<Selection<'a>>),
    Borrowed(&'a Selection<'a>),
    Read(Vec<Box<dyn Source + 'a>>),
}

/// A selected game, and where it is from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Found {
    /// The game.
    pub game: Game,
    /// Its id, if it is from a database.
    pub id: Option<GameId>,
    /// Its id in a database, or its number in its file, from 1.
    pub number: u64,
    /// The name of its file.
    pub source: Arc<str>,
}

/// How the reading of [`Games`] went.
#[derive(Debug, Default)]
#[non_exhaustive]
#[must_use = "a source may have failed: call `check`"]
pub struct Summary {
    /// The games selected.
    pub games: u64,
    /// Their number with no limit; `None` if the reading stopped at the limit.
    pub total: Option<u64>,
    /// What the players' names in the filter matched in files. For one database, see [`Games::names`].
    pub names: Vec<NameMatch>,
    /// The games set aside.
    pub rejected: u64,
    /// The warnings given to the observer.
    pub warnings: u64,
    /// The [`Error::Input`] of the first source that could not be read to its end. The others were read.
    pub fault: Option<Error>,
}

impl Summary {
    /// The number of games selected. Call this once the output is finished.
    ///
    /// # Errors
    /// The [`fault`](Summary::fault), if there was one.
    pub fn check(self) -> Result<u64> {
        self.fault.map_or(Ok(self.games), Err)
    }
}

impl<'a> From<Selection<'a>> for Games<'a> {
    fn from(selection: Selection<'a>) -> Games<'a> {
        let (condition, observer) = (selection.conditions.clone(), selection.observer);
        Games {
            origin: Origin::Owned(Box::new(selection)),
            condition,
            order: None,
            options: ReadOptions::default(),
            observer,
        }
    }
}

impl<'a> From<&'a Selection<'a>> for Games<'a> {
    fn from(selection: &'a Selection<'a>) -> Games<'a> {
        let (condition, observer) = (selection.conditions.clone(), selection.observer);
        Games { origin: Origin::Borrowed(selection), condition, order: None, options: ReadOptions::default(), observer }
    }
}

impl<'a> Games<'a> {
    /// Puts the games in an order, and keeps a part of it. Otherwise they come as they are stored.
    ///
    /// The games of files wait for their turn in the system's temporary folder.
    pub fn ordered(self, order: &SearchOptions) -> Games<'a> {
        Games { order: Some(*order), ..self }
    }

    /// The selection, if the games are those of one database, whose index may give a quicker answer.
    pub fn selection(&self) -> Option<&Selection<'a>> {
        match &self.origin {
            Origin::Owned(selection) => Some(selection),
            Origin::Borrowed(selection) => Some(selection),
            Origin::Read(..) => None,
        }
    }

    /// What the players' names in the filter were taken to mean, in a database.
    pub fn names(&self) -> &[NameMatch] {
        self.selection().map_or(&[], Selection::names)
    }

    /// For a slow job: settles now which games of a database are meant, and lets go of its snapshot. Each game is
    /// then read as it is when its turn comes. Also returns their number, where that is known.
    pub(crate) fn released(self, observer: &'a dyn Observer) -> Result<(Games<'a>, Option<u64>)> {
        let Some(selection) = self.selection() else { return Ok((Games { observer, ..self }, None)) };
        let ids = self.order.map_or_else(|| selection.ids(), |order| Ok(selection.page(&order, false)?.0))?;
        let database = selection.database;
        let count = ids.len() as u64;
        let source = StoredGames::boxed(database.path().display().to_string(), Which::Current(database, ids));
        Ok((Games { origin: Origin::Read(vec![source]), order: None, observer, ..self }, Some(count)))
    }

    /// Reads the games. Each worker `add`s a run of them to a `T` of its own, and `consume` gets those in order.
    /// Warnings and games set aside go to the observer.
    ///
    /// A source that cannot be read costs only itself: see [`Summary::check`].
    ///
    /// # Errors
    /// That of `consume`; [`Error::Cancelled`] if the observer asks; [`Error::Damaged`] for a damaged database; and
    /// [`Error::Input`] if a source failed and none gave a game.
    pub fn fold<T: Default + Send + 'static>(
        self,
        add: impl Fn(&mut T, Found) + Sync,
        mut consume: impl FnMut(T) -> Result<()>,
    ) -> Result<Summary> {
        // With the type hidden, the reading is compiled once and not for each job.
        let add = |sum: &mut AnySum, found| {
            if let Some(sum) = sum.get_or_insert_with(|| Box::new(T::default())).downcast_mut() {
                add(sum, found);
            }
        };
        self.fold_any(&add, &mut |sum| {
            consume(sum.and_then(|sum| sum.downcast().ok()).map_or_else(T::default, |sum| *sum))
        })
    }

    fn fold_any(
        self,
        add: &(dyn Fn(&mut AnySum, Found) + Sync),
        consume: &mut dyn FnMut(AnySum) -> Result<()>,
    ) -> Result<Summary> {
        let condition = self.condition.clone();
        let order = self.order.map(|options| Order::new(&options, &condition)).filter(|order| !order.is_plain());
        let (ids, total) = match (&order, self.selection()) {
            (None, _) => (None, None),
            (Some(order), None) => return self.fold_through_spool(order, add, consume),
            (Some(order), Some(selection)) => selection.quick_page(order).map(|(ids, total)| (Some(ids), total))?,
        };
        let summary = self.read(ids, add, |sum| consume(sum).map(ControlFlow::Continue))?;
        Ok(if order.is_some() { Summary { total, ..summary } } else { summary })
    }

    /// Reads the games as they come, until `consume` has enough. Of one database it reads only the `ids`, if given.
    pub(super) fn read<T: Default + Send>(
        self,
        ids: Option<Vec<Id>>,
        add: impl Fn(&mut T, Found) + Sync,
        consume: impl FnMut(T) -> Result<ControlFlow<()>>,
    ) -> Result<Summary> {
        self.read_skimming(ids, |_, _, _| 0, add, consume)
    }

    /// As [`Games::read`], but `skim` first sees each batch, and returns how many games it has taken unread.
    pub(super) fn read_skimming<T: Default + Send>(
        self,
        ids: Option<Vec<Id>>,
        skim: impl Fn(&mut T, &mut Batch, &mut Spellings) -> u64 + Sync,
        add: impl Fn(&mut T, Found) + Sync,
        mut consume: impl FnMut(T) -> Result<ControlFlow<()>>,
    ) -> Result<Summary> {
        let (reports_bytes, mut owned, mut has_enough) = (self.selection().is_none(), None, false);
        let Games { origin, condition, order, options, observer } = self;
        let enough = order.and_then(|order| Order::new(&order, &condition).enough()).unwrap_or(u64::MAX);
        let condition = Some(condition).filter(|condition| !condition.is_empty());
        let stored = |selection| {
            let which = ids.map_or(Which::Selected(selection), |ids| Which::Listed(selection, ids));
            vec![StoredGames::boxed(String::new(), which)]
        };
        let sources = match origin {
            Origin::Read(sources) => sources,
            Origin::Owned(selection) => stored(&**owned.insert(selection)),
            Origin::Borrowed(selection) => stored(selection),
        };
        let driver = Driver::on(Pool::shared()?, &sources, &options, observer);
        let (mut summary, mut faults, mut seen) = (Summary::default(), Faults::new(sources.len()), 0);
        let blank = Spellings::of(condition.as_ref().filter(|_| reports_bytes));
        let mut spellings = blank.clone();
        let work = |mut batch: Batch| {
            let mut spellings = blank.clone();
            let (mut sum, mut games, mut diagnostics) = (T::default(), 0, Vec::new());
            games += skim(&mut sum, &mut batch, &mut spellings);
            let (source, has_ids, records) = (Arc::<str>::from(&*batch.source), batch.has_ids, batch.len() as u64);
            let mut visit = |entry, number| match entry {
                Entry::Game(game) => {
                    let source = Arc::clone(&source);
                    games += 1;
                    spellings.add(game.tags());
                    add(&mut sum, Found { game, id: has_ids.then_some(GameId(number)), number, source });
                }
                Entry::Rejected(rejected) => diagnostics.push((games, rejected.diagnostic)),
                Entry::Warning(warning) => diagnostics.push((games, warning)),
            };
            match condition.as_ref().filter(|_| !has_ids) {
                Some(condition) => batch.select(&options, condition, visit)?,
                None => batch.read(&options, |entry, details| visit(entry, details.number))?,
            }
            Ok((sum, games, records, diagnostics, spellings))
        };
        let outcome = driver.run(sources, (), work, |step, _| match step {
            Step::Fault(fault) => {
                faults.add(fault, observer);
                Ok(())
            }
            Step::Batch((sum, games, records, diagnostics, more_spellings)) => {
                spellings.join(more_spellings);
                // What is wrong beyond the limit does not concern this job.
                let room = enough.saturating_sub(summary.games);
                for (_, diagnostic) in diagnostics.iter().filter(|(games_before, _)| *games_before < room) {
                    *(if diagnostic.set_aside { &mut summary.rejected } else { &mut summary.warnings }) += 1;
                    observer.diagnostic(diagnostic);
                }
                summary.games += games;
                seen += records;
                if reports_bytes {
                    driver.report(seen);
                }
                has_enough = consume(sum)?.is_break();
                if has_enough { Err(Error::Cancelled) } else { Ok(()) }
            }
        });
        if !has_enough {
            outcome??;
            summary.total = Some(summary.games);
        }
        summary.names = spellings.into_matches();
        match faults.into_result() {
            Err(fault) if summary.games == 0 && (seen == 0 || condition.is_none()) => Err(fault),
            outcome => Ok(Summary { fault: outcome.err(), ..summary }),
        }
    }
}
