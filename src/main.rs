fn main() -> std::process::ExitCode {
    adjutant::main()
}
