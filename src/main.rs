//! The `tabiya` command.

// Its huge pages spare an import most of its page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    tabiya::run_command_line()
}
