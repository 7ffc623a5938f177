complete -c splitjson -s p -l path -d 'The JsonPath of the array, or of the splits themselves [default: $.*]' -r
complete -c splitjson -l null -d 'What a split that is null becomes [default: empty in a frame, null in NDJSON]' -r -f -a "empty\t''
null\t''"
complete -c splitjson -l from -d 'Work on these queues, and pass other FlowFiles through [default: main]' -r
complete -c splitjson -l to -d 'Send a relationship, by default the first, to these queues; may be repeated' -r
complete -c splitjson -l terminate -d 'Drop this relationship on purpose; may be repeated' -r
complete -c splitjson -s a -l attr -d 'Set an attribute on each incoming FlowFile' -r
complete -c splitjson -l failure -d 'Keep what fails in this folder' -r
complete -c splitjson -l max-buffer -d 'The most that one line, text, record, element or result may take in memory' -r
complete -c splitjson -l generate -d 'Print the man page or a shell completion' -r -f -a "man\t''
bash\t''
zsh\t''
fish\t''"
complete -c splitjson -s F -l framed -d 'Write a FlowFile stream, which keeps attributes, whatever the input is'
complete -c splitjson -s P -l plain -d 'Write content alone, whatever the input is'
complete -c splitjson -l raw-input -d 'Take input as one plain FlowFile, even if it starts like a stream or an archive'
complete -c splitjson -s v -l verbose -d 'Log each FlowFile and a closing count'
complete -c splitjson -l progress -d 'Draw a progress bar when standard error is a terminal'
complete -c splitjson -s h -l help -d 'Print help; --help has every option, and examples'
complete -c splitjson -s V -l version -d 'Print the version'
