//! The `popscape` command.

fn main() -> std::process::ExitCode {
    popscape::cli::main()
}
