use std::io::Write;
use std::path::PathBuf;

use tabiya::Database;
use tabiya::curate::{self, Scope};

use super::args::{self, FilterArgs};
use super::change::{self, RemovalArgs, Summary, Target};
use super::csv;
use super::output::Output;
use super::reporter::{Reporter, say};
use super::table::{Listing, count, number};

/// Delete the games that meet some filters, or take back a source
///
/// Only reports, unless --apply is given; `undo` takes it back. A name or a date must match for certain, and a name that
/// fits several people or sources is refused. The other games keep their ids. A deleted game does not
/// come back when its file is imported again, unless --source alone took back that whole file. That leaves the games
/// which another source has too.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tabiya delete games.db --source blitz.pgn -o deleted.pgn --apply")]
pub(super) struct Args {
    /// The database
    db: PathBuf,
    /// Delete every game, and forget every source
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    removal: RemovalArgs,
    #[command(flatten)]
    filters: FilterArgs,
}

fn scope(args: &Args) -> anyhow::Result<Scope<'_>> {
    let given = args.filters.given();
    let is_inverted = args.filters.has("invert");
    let source = given.iter().find(|(name, _)| *name == "source" && !is_inverted).map(|(_, source)| source.trim());
    Ok(match (change::narrowing(given, args.all)?, source) {
        (0, _) => Scope::Everything,
        (1, Some(source)) => Scope::Sources(source),
        (_, Some(source)) => Scope::Within(source),
        (_, None) => Scope::Games,
    })
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let RemovalArgs { apply, format, .. } = args.removal;
    let (filter, scope, saved) = (args.filters.filter()?.certain(), scope(&args)?, args.removal.open(&args.db)?);
    let reporter = Reporter::new().catching_interrupts();
    let mut database = Database::open_with(&args.db, &reporter)?;
    let target = Target::new(&mut database, apply, &reporter)?;
    let description = if args.all { "--all".to_owned() } else { change::describe(args.filters.given()) };
    let (mut plan, deleted) = curate::delete(&args::select(&target, &filter, &reporter)?, scope, &description)?;
    change::review_selection(&target, &args.filters, deleted.removed + deleted.shared, &reporter)?;
    if let (true, Scope::Sources(name)) = (plan.is_empty(), scope) {
        reporter.note(&format!("no source is named {name:?}; `tabiya info` lists them"));
    }
    saved.save(|out, path| plan.save_removed(&target, out, Some(path)))?;
    let pending = target.finish(plan, &reporter)?;

    let (mut out, summary) = (Output::stdout(), Summary { counts: &deleted, applied: apply });
    match format {
        Listing::Json => out.json(&summary)?,
        Listing::Csv => {
            csv::write(&mut out, &["removed", "left", "rejects", "applied", "shared", "reverted"], [summary])?
        }
        Listing::Table => {
            let [delete, forget] = if apply { ["Deleted", "Forgot"] } else { ["Would delete", "Would forget"] };
            writeln!(out, "{delete} {}, leaving {}.", count(deleted.removed, "game"), number(deleted.left))?;
            if deleted.shared > 0 {
                writeln!(out, "Another source has {} too, which will stay.", count(deleted.shared, "game"))?;
            }
            if deleted.reverted > 0 {
                let verb = if apply { "Took" } else { "Would take" };
                writeln!(out, "{verb} back this source's correction of {}.", count(deleted.reverted, "game"))?;
            }
            for source in &deleted.forgotten {
                writeln!(out, "{forget} {source}, so that it can be imported again.")?;
            }
            if deleted.rejects > 0 {
                writeln!(out, "{forget} {} set aside from there.", count(deleted.rejects, "game"))?;
            }
        }
    }
    out.finish()?;
    if let [first, rest @ ..] = &deleted.incomplete[..] {
        let more =
            if rest.is_empty() { String::new() } else { format!(" and {}", count(rest.len() as u64, "other source")) };
        let cure = "to have those back, delete their source too and import it again";
        say(
            "warning",
            &format!("an earlier release removed games of {first}{more}, perhaps as copies of these; {cure}"),
        );
    }
    pending.remind(&reporter);
    Ok(())
}
