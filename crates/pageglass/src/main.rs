fn main() -> std::process::ExitCode {
    pageglass::front::cli::main()
}
