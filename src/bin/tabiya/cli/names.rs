use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use super::change::{Summary, Target};
use super::csv;
use super::output::{Output, OutputArg};
use super::reporter::{Reporter, say};
use super::table::{Listing, Table, clipped, count, number};
use tabiya::curate::names::{self, Action, Proposal, Renamed, file};
use tabiya::{Alias, Database, Error};

/// Find spellings that are one player, and give each player one name
///
/// Lists proposals, from initials, accents, transliteration, FIDE ids, years and ratings. Save them with -o, edit the
/// file, and apply it. The aliases then hold for later imports and for queries, and each game keeps what was written as
/// OriginalWhite or OriginalBlack. A line's action is `merge`, `doubt` (nothing is done) or `apart` (takes a merge back).
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tabiya names games.db -o names.csv\n  tabiya names games.db names.csv --apply")]
pub(super) struct Args {
    /// The database
    db: PathBuf,
    /// A names file to try or to apply; - is stdin
    #[arg(conflicts_with = "output")]
    file: Option<PathBuf>,
    /// Make the change: the file's, or with no file every proposed merge
    #[arg(long)]
    apply: bool,
    /// Take back the file's merges
    #[arg(long, requires = "file")]
    undo: bool,
    /// List the aliases in force instead of proposals
    #[arg(long, conflicts_with_all = ["file", "apply"])]
    aliases: bool,
    #[command(flatten)]
    output: OutputArg,
    /// The form of the output [default: table, or csv with -o]
    #[arg(long, value_enum)]
    format: Option<Listing>,
}

fn read_file(path: &Path) -> tabiya::Result<Vec<Proposal>> {
    let (name, mut bytes) = (path.display().to_string(), Vec::new());
    let read = if name == "-" { std::io::stdin().read_to_end(&mut bytes).map(|_| bytes) } else { std::fs::read(path) };
    let bytes = read.map_err(|cause| Error::input(&name, cause))?;
    let (text, encoding) = tabiya::formats::read::decode(&bytes);
    if !encoding.starts_with("UTF-") {
        say("warning", &format!("{name}: not UTF-8; read as {encoding}"));
    }
    file::read(&text, &name)
}

fn list(mut out: Output, format: Listing, proposals: &[Proposal], to_file: bool) -> anyhow::Result<()> {
    match format {
        Listing::Json => proposals.iter().try_for_each(|proposal| out.json(proposal))?,
        Listing::Csv => {
            // Without the mark, Excel takes the file for the local code page.
            if to_file && proposals.iter().any(|one| !one.spelling.is_ascii() || !one.name.is_ascii()) {
                write!(out, "\u{feff}")?;
            }
            csv::write(&mut out, &file::COLUMNS, proposals)?
        }
        Listing::Table => {
            let mut table = Table::new(&["Action", "Spelling", "Name", "Evidence"]);
            for Proposal { action, spelling, name, evidence, .. } in proposals {
                let action = if *action == Action::Merge { "merge" } else { "doubt" };
                table.row([action.to_owned(), clipped(spelling, 40), clipped(name, 40), evidence.clone()]);
            }
            table.print(&mut out)?;
        }
    }
    out.finish()
}

fn summarise(renamed: &Renamed, applied: bool, format: Listing) -> anyhow::Result<()> {
    let (mut out, summary) = (Output::stdout(), Summary { counts: renamed, applied });
    match format {
        Listing::Json => out.json(&summary)?,
        Listing::Csv => csv::write(&mut out, &["merged", "parted", "games", "applied"], [summary])?,
        Listing::Table => writeln!(
            out,
            "{} {}: {} merged, {} taken back.",
            if applied { "Renamed players in" } else { "Would rename players in" },
            count(renamed.games, "game"),
            count(renamed.merged, "spelling"),
            number(renamed.parted),
        )?,
    }
    out.finish()
}

fn aliases(database: &Database) -> tabiya::Result<Vec<Proposal>> {
    let in_force = |Alias { spelling, name, .. }| Proposal {
        action: Action::Merge,
        spelling,
        name,
        evidence: "in force".to_owned(),
        line: 0,
    };
    Ok(database.alias_list()?.into_iter().map(in_force).collect())
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let (out, to_file) = (args.output.open_to_edit(&args.db)?, args.output.output.is_some());
    let from_file = args.file.as_deref().map(read_file).transpose()?;
    let reporter = Reporter::new().catching_interrupts();
    let mut database = Database::open_with(&args.db, &reporter)?;
    let database = Target::new(&mut database, args.apply, &reporter)?;
    let mut proposals = match from_file {
        Some(proposals) => proposals,
        None if args.aliases => aliases(&database)?,
        None => names::propose(&database, &reporter)?,
    };
    if args.file.is_none() && (to_file || !args.apply) {
        if !args.apply {
            reporter.finish();
        }
        let format = args.format.unwrap_or(if to_file { Listing::Csv } else { Listing::Table });
        list(out, format, &proposals, to_file)?;
    }
    if args.file.is_none() && !args.aliases {
        let merges = proposals.iter().filter(|proposal| proposal.action == Action::Merge).count() as u64;
        let doubts = count(proposals.len() as u64 - merges, "doubtful pair");
        reporter.note(&format!("{} proposed; {doubts} left apart", count(merges, "merge")));
    }
    if args.file.is_none() && !args.apply {
        return Ok(());
    }
    if args.undo {
        proposals.retain(|proposal| proposal.action == Action::Merge);
        proposals.iter_mut().for_each(|proposal| proposal.action = Action::Apart);
    }
    let file = args.file.as_ref().unwrap_or(&args.db).display().to_string();
    let (mut plan, renamed) = names::apply(&database, proposals, &file, &reporter)?;
    if args.file.is_none() {
        plan.describe("every proposed merge");
    }
    let pending = database.finish(plan, &reporter)?;
    if renamed.namesakes > 0 {
        reporter.note(&format!("left alone for having another FIDE id: {}", count(renamed.namesakes, "game")));
    }
    for (line, spelling) in &renamed.unused {
        say("warning", &format!("{file}:{line}: no game has the spelling {spelling:?}"));
    }
    summarise(&renamed, args.apply, args.format.unwrap_or_default())?;
    pending.remind(&reporter);
    Ok(())
}
