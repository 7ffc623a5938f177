fn main() -> std::process::ExitCode {
    flowfile_tools::tools::flow2sh::main()
}
