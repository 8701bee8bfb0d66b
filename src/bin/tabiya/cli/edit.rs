mod draft;

use std::io::Write;
use std::path::{Path, PathBuf};

use serde::Serialize;
use tabiya::curate::{self, TagChange};
use tabiya::{Database, Filter, Game, GameId, Plan, Revision};

use self::draft::Draft;
use super::args::{self, FilterArgs};
use super::change::{self, Pending, Summary, Target};
use super::csv;
use super::output::Output;
use super::reporter::Reporter;
use super::table::{Listing, clipped, count, number};
use super::usage;

/// Replace a game, or set and unset the tags of many
///
/// With an id alone, opens the game in $VISUAL or $EDITOR. A game keeps its id, and one with an illegal move is refused.
/// Only reports, unless --apply is given; `undo` takes it back. What you typed is kept in a file until it is stored.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tabiya edit games.db 7 --apply
  tabiya edit games.db 7 --set Result=1-0 --apply
  tabiya edit games.db --event Hastings --until 1895 --set \"Site=Hastings ENG\" --unset Annotator --apply")]
pub(super) struct Args {
    /// The database
    db: PathBuf,
    /// The game
    #[arg(value_name = "ID")]
    game: Option<GameId>,
    /// A file with the one game that is to take its place; - is stdin
    #[arg(long, value_name = "FILE", requires = "game", conflicts_with_all = ["set", "unset", "all"])]
    with: Option<PathBuf>,
    /// Give a tag a value; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<TagChange>,
    /// Remove a tag; may be repeated
    #[arg(long, value_name = "NAME")]
    unset: Vec<String>,
    /// Change the tags of every game
    #[arg(long, conflicts_with = "game")]
    all: bool,
    /// Make the change
    #[arg(long)]
    apply: bool,
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    format: Listing,
    #[command(flatten)]
    filters: FilterArgs,
}

fn assignment(text: &str) -> Result<TagChange, &'static str> {
    let (name, value) = text.split_once('=').ok_or("write the tag's name and value as NAME=VALUE")?;
    Ok(TagChange::Set(name.trim().to_owned(), value.trim().to_owned()))
}

#[derive(Serialize)]
struct Edited {
    games: u64,
    changed: u64,
    /// What differs, where one game is named by its id.
    differences: Vec<String>,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let changes: Vec<_> = args.unset.iter().cloned().map(TagChange::Unset).chain(args.set.iter().cloned()).collect();
    let reporter = Reporter::new();
    let (edited, pending) = match (args.game, &changes[..]) {
        (Some(_), _) if !args.filters.given().is_empty() => {
            return Err(usage("name a game by its id or by filters, not both"));
        }
        (None, []) => return Err(usage("name a game to edit, as in `edit DB 6`, or tags to --set or --unset")),
        (Some(id), []) => replace(&args, id, &reporter)?,
        _ => retag(&args, &changes, &reporter)?,
    };
    let (mut out, summary) = (Output::stdout(), Summary { counts: &edited, applied: args.apply });
    let verb = if args.apply { "Changed" } else { "Would change" };
    match (args.format, args.game) {
        (Listing::Json, _) => out.json(&summary)?,
        (Listing::Csv, _) => csv::write(&mut out, &["games", "changed", "applied"], [summary])?,
        (Listing::Table, Some(id)) if edited.changed == 0 => writeln!(out, "Game {id} is unchanged.")?,
        (Listing::Table, Some(id)) => writeln!(out, "{verb} game {id}.")?,
        (Listing::Table, None) => {
            writeln!(out, "{verb} {} of the {} selected.", count(edited.changed, "game"), number(edited.games))?
        }
    }
    if args.format == Listing::Table {
        edited.differences.iter().try_for_each(|line| writeln!(out, "  {}", clipped(line, 110)))?;
    }
    out.finish()?;
    pending.remind(&reporter);
    Ok(())
}

fn retag(args: &Args, changes: &[TagChange], reporter: &Reporter) -> anyhow::Result<(Edited, Pending)> {
    let (filter, aim) = match args.game {
        Some(id) => (Filter::default().with("id", &id.to_string())?, format!("game {id}")),
        None if change::narrowing(args.filters.given(), args.all)? == 0 => (Filter::default(), "--all".to_owned()),
        None => (args.filters.filter()?.certain(), change::describe(args.filters.given())),
    };
    let mut database = Database::open_with(&args.db, reporter)?;
    let target = Target::new(&mut database, args.apply, reporter)?;
    let mut differing = Vec::new();
    if let Some(id) = args.game {
        let old = target.game(id)?;
        let mut new = old.clone();
        changes.iter().try_for_each(|change| change.apply(&mut new))?;
        differing = differences(&old, &new);
    }
    let described = changes.iter().map(|change| match change {
        TagChange::Set(name, value) => format!("{name}={value}"),
        TagChange::Unset(name) => format!("no {name}"),
    });
    let description = format!("{aim}: {}", described.collect::<Vec<_>>().join(", "));
    let (plan, counts) = curate::retag(&args::select(&target, &filter, reporter)?, changes, &description)?;
    change::review_selection(&target, &args.filters, counts.games, reporter)?;
    let edited = Edited { games: counts.games, changed: counts.changed, differences: differing };
    Ok((edited, target.finish(plan, reporter)?))
}

/// The database is locked only after the editor has closed, however long that takes.
fn replace(args: &Args, id: GameId, reporter: &Reporter) -> anyhow::Result<(Edited, Pending)> {
    let mut database = Database::open_with(&args.db, reporter)?;
    let old = database.game(id)?;
    let draft = match args.with.as_deref() {
        Some(path) if path == Path::new("-") => Draft::from_stdin()?,
        Some(path) => Draft::File(path.to_owned()),
        None => Draft::for_editor(&old.to_editable_pgn())?,
    };
    let mut store = || {
        if args.with.is_none() {
            draft.run_editor()?;
        }
        let new = draft.read_game(reporter)?;
        let mut plan = Plan::new(&database, "edit", &format!("game {id}"))?;
        if new != old {
            plan.replace(id, Revision::of(&old), &new)?;
        }
        let edited = Edited { games: 1, changed: u64::from(new != old), differences: differences(&old, &new) };
        anyhow::Ok((edited, Target::new(&mut database, args.apply, reporter)?.finish(plan, reporter)?))
    };
    let outcome = store();
    if !matches!(outcome, Ok((_, Pending(false))))
        && let Some(path) = draft.keep()
    {
        let (db, path) = (args.db.display(), path.display());
        reporter
            .note(&format!("your text is kept in {path}; to store it: tabiya edit {db} {id} --with {path} --apply"));
    }
    outcome
}

fn differences(old: &Game, new: &Game) -> Vec<String> {
    let (before, after) = (old.tags(), new.tags());
    let shown = |value: Option<&str>| value.map_or("none".to_owned(), |value| format!("{value:?}"));
    let names = before.iter().chain(after.iter().filter(|(name, _)| before.get(name).is_none())).map(|(name, _)| name);
    let is_unknown = |value: &str| value.chars().all(|c| "?.*".contains(c));
    let differs =
        |name: &&str| before.get(name).filter(|v| !is_unknown(v)) != after.get(name).filter(|v| !is_unknown(v));
    let mut lines: Vec<_> = names
        .filter(differs)
        .map(|name| format!("{name}: {} -> {}", shown(before.get(name)), shown(after.get(name))))
        .collect();
    let [played, now] = [old, new].map(|game| game.mainline().moves());
    let shared = played.iter().zip(now).take_while(|(a, b)| a == b).count();
    if let Some(position) = old.positions().nth(shared).filter(|_| played != now) {
        lines.push(format!(
            "the moves differ from move {}: {} plies -> {}",
            position.move_number(),
            played.len(),
            now.len()
        ));
    } else if old.mainline() != new.mainline() {
        lines.push("the comments, glyphs or variations differ".to_owned());
    }
    lines
}
