fn main() -> std::process::ExitCode {
    flowfile_tools::tools::json2csv::main()
}
