//! The flags that choose an engine and its limit, and what is said of its work and its failures.

use std::path::PathBuf;
use std::time::Duration;

use clap::value_parser;
use tabiya::analysis::{Analyser, AnalysisOptions, Report};
use tabiya::engine::{EngineError, Setting};
use tabiya::{Error, Variant};

use super::args::ReadArgs;
use super::reporter::Reporter;
use super::table::{count, number};

#[derive(clap::Args)]
#[command(next_help_heading = "Engine")]
pub(super) struct EngineArgs {
    /// A UCI engine, by name or path [default: stockfish, and fairy-stockfish for shatranj]
    #[arg(long, value_name = "PROGRAM")]
    engine: Option<PathBuf>,
    /// Search each position to this many plies [default: 16, or until the depth stalls for 5 seconds]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=245))]
    depth: Option<u32>,
    /// Search this many nodes for each position
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=i64::MAX as u64))]
    nodes: Option<u64>,
    /// Search each position for this long: 0.5, 500ms or 2min
    #[arg(long, value_name = "SECONDS", value_parser = duration)]
    time: Option<Duration>,
    /// Set an option of the engine, such as Hash=256; may be repeated
    #[arg(long, value_name = "NAME=VALUE")]
    option: Vec<Setting>,
    /// Give up on an engine that shows no progress for this long
    #[arg(long, value_name = "SECONDS", default_value = "20", value_parser = duration)]
    timeout: Duration,
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let duration = seconds.or_else(|| humantime::parse_duration(text).ok());
    // Engines keep milliseconds in 32 bits.
    let duration = duration.filter(|duration| (1..=1_000_000_000).contains(&duration.as_millis()));
    duration.ok_or("write from 0.001 to 1000000 seconds as 0.5, 500ms or 2min")
}

impl EngineArgs {
    pub(super) fn options(&self) -> AnalysisOptions {
        let mut options = AnalysisOptions::default();
        let (engine, limit) = (&mut options.engine, &mut options.limit);
        (engine.program, engine.settings, engine.timeout) = (self.engine.clone(), self.option.clone(), self.timeout);
        if self.depth.is_some() || self.nodes.is_some() || self.time.is_some() {
            (limit.depth, limit.nodes, limit.time, limit.stall) = (self.depth, self.nodes, self.time, None);
        }
        options
    }
}

/// Ends the engines, and says how much they had to do.
pub(super) fn searches(analyser: Analyser) -> String {
    format!("{} searched, {} known already", count(analyser.searched(), "position"), number(analyser.recalled()))
}

/// Sums up a job whose output is finished, and fails if it should count as failed.
pub(super) fn conclude(report: Report, searches: &str, read: &ReadArgs, reporter: &Reporter) -> anyhow::Result<()> {
    let mut done = format!("analysed {}", count(report.analysed, "game"));
    for (games, fate) in [(report.failed, "not analysed"), (report.read.rejected, "set aside")] {
        done.extend((games > 0).then(|| format!(", {} {fate}", number(games))));
    }
    reporter.note(&format!("{done}; {searches}"));
    anyhow::ensure!(report.analysed > 0 || report.failed == 0, "no game could be analysed");
    let judged = read.check_strict(report.read.rejected + report.failed);
    report.read.check()?;
    judged
}

/// What to do about an engine's failure, to follow its message.
pub(crate) fn advice(error: &EngineError) -> String {
    match error {
        EngineError::NotFound { program } if program.is_file() => {
            format!(" on PATH; write ./{} for the one in this folder", program.display())
        }
        EngineError::NotFound { program } => {
            let package = if program.ends_with("fairy-stockfish") { "fairy-stockfish" } else { "stockfish" };
            format!(
                "; install one with `sudo apt install {package}` or `brew install {package}`, \
                 or give the path of any UCI engine with --engine"
            )
        }
        EngineError::UnsupportedVariant { variant: Variant::Shatranj, .. } => "; Fairy-Stockfish does".to_owned(),
        EngineError::TimedOut { .. } => "; --timeout allows a slow engine longer".to_owned(),
        _ => String::new(),
    }
}

/// Adds advice to an engine's failure, and makes it wrong usage where a flag is at fault.
pub(super) fn explain(error: anyhow::Error) -> anyhow::Error {
    use EngineError::{InvalidValue, UnknownOption, UnsupportedPosition};
    match error.downcast_ref() {
        Some(Error::Engine(UnknownOption { .. } | InvalidValue { .. } | UnsupportedPosition { .. })) => {
            super::usage(error.to_string())
        }
        Some(Error::Engine(cause)) => anyhow::anyhow!("{cause}{}", advice(cause)),
        _ => error,
    }
}
