fn main() -> std::process::ExitCode {
    flowfile_tools::tools::csv2json::main()
}
