complete -c el-eval -l from -d 'Work on these queues, and pass other FlowFiles through [default: main]' -r
complete -c el-eval -l to -d 'Send a relationship, by default the first, to these queues; may be repeated' -r
complete -c el-eval -l terminate -d 'Drop this relationship on purpose; may be repeated' -r
complete -c el-eval -s a -l attr -d 'Set an attribute on each incoming FlowFile' -r
complete -c el-eval -l failure -d 'Keep what fails in this folder' -r
complete -c el-eval -l max-buffer -d 'The most that one line, text, record, element or result may take in memory' -r
complete -c el-eval -l generate -d 'Print the man page or a shell completion' -r -f -a "man\t''
bash\t''
zsh\t''
fish\t''"
complete -c el-eval -s n -l no-input -d 'Evaluate once, on a new empty FlowFile'
complete -c el-eval -l check -d 'Only validate EXPR, and warn of a ${ that is never closed'
complete -c el-eval -l explain -d 'Show the type and value after each call'
complete -c el-eval -l functions -d 'List the functions, or describe those with EXPR in their name'
complete -c el-eval -s F -l framed -d 'Write a FlowFile stream, which keeps attributes, whatever the input is'
complete -c el-eval -s P -l plain -d 'Write content alone, whatever the input is'
complete -c el-eval -l raw-input -d 'Take input as one plain FlowFile, even if it starts like a stream or an archive'
complete -c el-eval -s v -l verbose -d 'Log each FlowFile and a closing count'
complete -c el-eval -l progress -d 'Draw a progress bar when standard error is a terminal'
complete -c el-eval -s h -l help -d 'Print help; --help has every option, and examples'
complete -c el-eval -s V -l version -d 'Print the version'
