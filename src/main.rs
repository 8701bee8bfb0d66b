//! The `tabiya` command.

fn main() -> std::process::ExitCode {
    tabiya::run_command_line()
}
