//! The `tabiya` command. As a target of its own, it can use only the library's public API.

#![forbid(unsafe_code)]

mod cli;
#[cfg(feature = "web")]
mod web;

fn main() -> std::process::ExitCode {
    cli::run_command_line()
}
