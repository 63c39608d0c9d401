//! The `tetskin` program.

fn main() -> std::process::ExitCode {
    tetskin::cli::main()
}
