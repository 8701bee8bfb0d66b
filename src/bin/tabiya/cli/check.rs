use std::io::Write;
use std::path::PathBuf;

use serde::Serialize;
use serde_json::json;

use super::csv;
use super::output::{Output, printable};
use super::reporter::Reporter;
use super::table::{Listing, count, number};
use tabiya::Database;
use tabiya::stats::{Problems, UnprovenProblem};

/// Verify every game, the index against the games, and the solutions of problems
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tabiya check games.db --rebuild")]
pub(super) struct Args {
    /// The database
    db: PathBuf,
    /// First remake the index from the games; a game whose own row is damaged moves to `rejects`
    #[arg(long)]
    rebuild: bool,
    /// Exit with status 1 if a problem's solution fails its stipulation, though that is no damage
    #[arg(long)]
    strict: bool,
    /// The form of the result
    #[arg(long, value_enum, default_value_t)]
    format: Listing,
}

#[derive(Serialize)]
struct Report<'a, C> {
    #[serde(flatten)]
    checked: &'a C,
    #[serde(flatten)]
    problems: &'a Problems,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let reporter = Reporter::new();
    let mut database = Database::open_with(&args.db, &reporter)?;
    if args.rebuild {
        database.rebuild(&reporter)?;
    }
    let checked = database.check(&reporter)?;
    let problems = if checked.faults.is_empty() { database.judge_problems(&reporter)? } else { Problems::default() };
    reporter.finish();
    let mut out = Output::stdout();
    match args.format {
        Listing::Json => out.json(&Report { checked: &checked, problems: &problems })?,
        Listing::Csv => {
            let faults = checked.faults.iter().map(|fault| json!({ "fault": fault }));
            let bad = problems.bad_problems.iter().map(|bad| json!({ "problem": bad }));
            csv::write(&mut out, &["fault", "problem.id", "problem.stipulation", "problem.reason"], faults.chain(bad))?
        }
        Listing::Table if checked.faults.is_empty() => {
            writeln!(out, "Checked {}: the database is sound.", count(checked.games, "game"))?;
            list_problems(&mut out, &problems)?
        }
        Listing::Table => checked.faults.iter().try_for_each(|fault| writeln!(out, "{}", printable(fault)))?,
    }
    out.finish()?;
    let advice = if args.rebuild {
        "restore it from a copy, or export what can be read"
    } else {
        "`tabiya check --rebuild` remakes the index"
    };
    anyhow::ensure!(
        checked.faults.is_empty(),
        "the database is damaged ({}); {advice}",
        count(checked.faults.len() as u64, "fault")
    );
    let bad = problems.bad_problems.len() as u64;
    anyhow::ensure!(!args.strict || bad == 0, "{} with a bad solution, and --strict was given", count(bad, "problem"));
    Ok(())
}

fn list_problems(out: &mut Output, found: &Problems) -> std::io::Result<()> {
    let [bad, unjudged] = [&found.bad_problems, &found.unjudged_problems];
    let (holding, all) = (found.judged_problems - bad.len() as u64, found.judged_problems + unjudged.len() as u64);
    if all == 0 {
        return Ok(());
    }
    writeln!(out, "Solutions that meet their stipulation: {} of {}.", number(holding), number(all))?;
    for (verdict, list) in [("fails", bad), ("is not judged", unjudged)] {
        for UnprovenProblem { id, problem } in list {
            writeln!(out, "game {id}: {:?} {verdict}: {}", problem.stipulation, problem.reason)?;
        }
    }
    Ok(())
}
