//! A progress bar that moves within a game, since one game can take minutes.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use crate::cli::reporter::Reporter;
use crate::cli::table::{count, number};
use tabiya::{Diagnostic, Observer};

const STEPS_IN_A_GAME: u64 = 1000;

pub(super) struct GameBar {
    pub reporter: Reporter,
    bar: ProgressBar,
}

impl GameBar {
    pub(super) fn new(reporter: Reporter) -> GameBar {
        let style = ProgressStyle::with_template("{bar:28.cyan/blue} {percent}%  {msg}  {eta} left");
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("━╸─");
        GameBar { reporter, bar: ProgressBar::hidden().with_style(style).with_finish(ProgressFinish::AndClear) }
    }

    /// Shows the bar, if stderr is a terminal.
    pub(super) fn start(&self) {
        self.bar.set_draw_target(ProgressDrawTarget::stderr());
        self.bar.enable_steady_tick(Duration::from_millis(250));
    }

    pub(super) fn advance(&self, done: f64, total: u64) {
        self.bar.set_length(total * STEPS_IN_A_GAME);
        self.bar.set_position((done * STEPS_IN_A_GAME as f64) as u64);
        self.bar.set_message(format!("{} of {}", number(done as u64), count(total, "game")));
    }

    /// Takes the bar away while something is printed.
    pub(super) fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }

    pub(super) fn finish(&self) {
        self.bar.finish_and_clear();
        self.reporter.finish();
    }
}

impl Observer for GameBar {
    fn diagnostic(&self, diagnostic: &Diagnostic) {
        self.suspend(|| self.reporter.diagnostic(diagnostic));
    }

    fn cancelled(&self) -> bool {
        self.reporter.cancelled()
    }
}
