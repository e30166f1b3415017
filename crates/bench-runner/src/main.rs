//! The `bench-runner` command.

fn main() -> std::process::ExitCode {
    bench_runner::main(&bench_runner::Methods::new())
}
