fn main() -> std::process::ExitCode {
    flowfile_tools::tools::el_eval::main()
}
