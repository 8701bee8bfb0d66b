//! `history` and `undo`.

use std::io::Write;
use std::path::PathBuf;

use tabiya::{ChangeRecord, Database, Error, Notation};

use super::change::{Pending, RemovalArgs, Summary, Target};
use super::csv;
use super::output::Output;
use super::reporter::Reporter;
use super::table::{Listing, Table, clipped, count, number};

/// List the changes that can be undone, the last first
///
/// The history is kept in the file DB-undo, beside the database. It holds the games that were deleted and the earlier
/// versions of those that were changed, so share the database without it.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tabiya history games.db")]
pub(super) struct History {
    /// The database
    db: PathBuf,
    /// Delete the history, so that nothing can be undone or recovered
    #[arg(long)]
    forget: bool,
    /// With --forget: make the change
    #[arg(long, requires = "forget")]
    apply: bool,
    /// The form of the list
    #[arg(long, value_enum, default_value_t)]
    format: Listing,
}

/// Take back the last change: an edit, import, delete, dedupe, names or analyse --save
///
/// Only reports, unless --apply is given. Run it again to go further back. An undo cannot itself be undone, so save the
/// games that it removes or overwrites with -o if you may want them.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tabiya undo games.db --apply")]
pub(super) struct Undo {
    /// The database
    db: PathBuf,
    #[command(flatten)]
    removal: RemovalArgs,
}

const FIELDS: [&str; 7] = ["time", "command", "description", "added", "changed", "removed", "applied"];

pub(super) fn history(args: History) -> anyhow::Result<()> {
    let reporter = Reporter::new();
    let mut database = Database::open_with(&args.db, &reporter)?;
    let target = Target::new(&mut database, args.apply, &reporter)?;
    let changes = target.history()?;
    if let Target::Apply(lock) = target {
        lock.forget_history()?;
    }
    reporter.finish();
    let mut out = Output::stdout();
    match args.format {
        Listing::Json => changes.iter().try_for_each(|change| out.json(change))?,
        Listing::Csv => csv::write(&mut out, &FIELDS[..6], &changes)?,
        Listing::Table if args.forget => {
            let verb = if args.apply { "Forgot" } else { "Would forget" };
            writeln!(out, "{verb} {}.", count(changes.len() as u64, "change"))?;
        }
        Listing::Table => {
            let mut table = Table::new(&["<Time (UTC)", "Command", ">Added", ">Changed", ">Removed", "What"]);
            for ChangeRecord { time, command, description, added, changed, removed, .. } in &changes {
                let games =
                    [added, changed, removed].map(|&games| if games > 0 { number(games) } else { String::new() });
                let when = [clipped(time.replace('T', " ").trim_end_matches('Z'), 19), clipped(command, 12)];
                table.row(when.into_iter().chain(games).chain([clipped(description, 70)]));
            }
            table.print(&mut out)?;
        }
    }
    out.finish()?;
    if changes.is_empty() {
        reporter.note("there is no change that can be undone");
    }
    Pending(args.forget && !args.apply && !changes.is_empty()).remind(&reporter);
    Ok(())
}

pub(super) fn undo(args: Undo) -> anyhow::Result<()> {
    let RemovalArgs { apply, format, .. } = args.removal;
    let (saved, reporter) = (args.removal.open(&args.db)?, Reporter::new().catching_interrupts());
    let mut database = Database::open_with(&args.db, &reporter)?;
    let target = Target::new(&mut database, apply, &reporter)?;
    let Some(change) = target.history()?.into_iter().next() else {
        anyhow::bail!("there is no change to undo; the history is kept in {}", target.undo_path().display());
    };
    saved.save(|out, _| {
        let ids = target.games_touched_by(&change)?;
        for &id in &ids {
            out.write_all(target.game(id)?.to_pgn(Notation::San).as_bytes()).map_err(Error::Output)?;
        }
        Ok(ids.len() as u64)
    })?;
    if let Target::Apply(lock) = target {
        lock.undo()?;
    }
    reporter.finish();

    let (mut out, summary) = (Output::stdout(), Summary { counts: &change, applied: apply });
    match format {
        Listing::Json => out.json(&summary)?,
        Listing::Csv => csv::write(&mut out, &FIELDS, [summary])?,
        Listing::Table => {
            let effects = [(change.added, "removed"), (change.changed, "restored"), (change.removed, "brought back")];
            let effects = effects.iter().filter(|(games, _)| *games > 0);
            let effects: Vec<_> =
                effects.map(|&(games, effect)| format!("{} {effect}", count(games, "game"))).collect();
            writeln!(
                out,
                "{} {} {}: {}.",
                if apply { "Undid" } else { "Would undo" },
                clipped(&change.command, 12),
                clipped(&change.description, 70),
                if effects.is_empty() { "no game changed".to_owned() } else { effects.join(", ") },
            )?;
        }
    }
    out.finish()?;
    Pending(!apply).remind(&reporter);
    Ok(())
}
