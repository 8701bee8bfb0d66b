//! Everything that goes to stderr: the progress bar, warnings and notes.

use std::collections::BTreeMap;
use std::io::{IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use console::Style;
use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};

use super::output::printable;
use super::table::number;
use tabiya::{Diagnostic, Observer, Progress, Topic};

/// A job that is over sooner shows no bar.
const BAR_DELAY: Duration = Duration::from_millis(250);

/// Prints `label: message`. A closed stderr is no reason to stop.
pub(super) fn say(label: &str, message: &str) {
    let style = match label {
        "error" | "set aside" => Style::new().red(),
        "warning" => Style::new().yellow(),
        _ => Style::new().cyan(),
    };
    let _ = writeln!(std::io::stderr(), "{}: {}", style.bold().for_stderr().apply_to(label), printable(message));
}

pub(super) struct Reporter {
    started: Instant,
    /// `None` where stderr is no terminal.
    bar: OnceLock<Option<ProgressBar>>,
    verbose: bool,
    /// How many of each kind there have been, the games set aside apart from the warnings.
    counts: Mutex<BTreeMap<(bool, Topic), u64>>,
    interrupted: Arc<AtomicBool>,
}

fn shown(set_aside: bool) -> u64 {
    if set_aside { 10 } else { 5 }
}

impl Reporter {
    pub(super) fn new() -> Reporter {
        Reporter {
            started: Instant::now(),
            bar: OnceLock::new(),
            verbose: false,
            counts: Mutex::default(),
            interrupted: Arc::default(),
        }
    }

    pub(super) fn verbose(mut self, verbose: bool) -> Reporter {
        self.verbose = verbose;
        self
    }

    /// Makes Ctrl-C ask the job to stop, so that it can clean up. A second one ends the program.
    pub(super) fn catching_interrupts(self) -> Reporter {
        self.catch_interrupts();
        self
    }

    pub(super) fn catch_interrupts(&self) {
        // `nohup` leaves no output on the terminal, and its wish to ignore a hang-up must stand.
        #[cfg(unix)]
        let hang_up = std::io::stderr().is_terminal().then_some(signal_hook::consts::SIGHUP);
        #[cfg(not(unix))]
        let hang_up = None;
        for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up) {
            // Without the handlers the signal kills, which the database survives too.
            let _ = signal_hook::flag::register_conditional_shutdown(signal, 130, Arc::clone(&self.interrupted))
                .and_then(|_| signal_hook::flag::register(signal, Arc::clone(&self.interrupted)));
        }
    }

    pub(super) fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    fn say(&self, label: &str, message: &str) {
        match self.bar.get() {
            Some(Some(bar)) => bar.suspend(|| say(label, message)),
            _ => say(label, message),
        }
    }

    pub(super) fn note(&self, message: &str) {
        self.say("note", message);
    }

    /// Clears the bar for good and sums up what was not shown. Call it before printing results.
    pub(super) fn finish(&self) {
        if let Some(bar) = self.bar.get_or_init(|| None) {
            bar.finish_and_clear();
        }
        let counts = std::mem::take(&mut *self.counts.lock().unwrap_or_else(PoisonError::into_inner));
        for ((set_aside, topic), count) in
            counts.into_iter().filter(|&((set_aside, _), count)| !self.verbose && count > shown(set_aside))
        {
            let label = if set_aside { "set aside" } else { "warning" };
            say(label, &format!("{} {} in all; --verbose shows every one", number(count), topic.plural()));
        }
    }
}

impl Drop for Reporter {
    fn drop(&mut self) {
        self.finish();
    }
}

fn new_bar(progress: Progress) -> Option<ProgressBar> {
    let template = match (progress.total_bytes, progress.total_games) {
        (Some(_), _) => "{bar:28.cyan/blue} {bytes}/{total_bytes}  {msg}  {eta} left",
        (_, Some(_)) => "{bar:28.cyan/blue} {percent}%  {msg}  {eta} left",
        _ => "{spinner} {bytes}  {msg}",
    };
    let style = ProgressStyle::with_template(template).ok().filter(|_| std::io::stderr().is_terminal())?;
    Some(ProgressBar::no_length().with_style(style.progress_chars("━╸─")))
}

impl Observer for Reporter {
    fn progress(&self, progress: Progress) {
        if self.elapsed() < BAR_DELAY {
            return;
        }
        if let Some(bar) = self.bar.get_or_init(|| new_bar(progress)).as_ref().filter(|bar| !bar.is_finished()) {
            let rate = progress.games as f64 / self.elapsed().as_secs_f64();
            let pace = if rate >= 10.0 { format!(", {} a second", number(rate as u64)) } else { String::new() };
            bar.update(|state| {
                state.set_len(progress.total_bytes.or(progress.total_games).unwrap_or(u64::MAX));
                state.set_pos(if progress.total_games.is_some() { progress.games } else { progress.bytes });
            });
            bar.set_message(format!("{} games{pace}", number(progress.games)));
        }
    }

    fn diagnostic(&self, diagnostic: &Diagnostic) {
        let mut counts = self.counts.lock().unwrap_or_else(PoisonError::into_inner);
        let count = counts.entry((diagnostic.set_aside, diagnostic.topic)).or_default();
        *count += 1;
        if self.verbose || *count <= shown(diagnostic.set_aside) {
            self.say(if diagnostic.set_aside { "set aside" } else { "warning" }, &diagnostic.to_string());
        }
    }

    fn cancelled(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }
}
