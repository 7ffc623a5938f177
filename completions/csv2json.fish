complete -c csv2json -s d -l delimiter -d 'A character, or tab [default: one of , ; tab |]' -r
complete -c csv2json -l quote -d 'The quote character, or none' -r
complete -c csv2json -l charset -d 'The encoding, if no mark tells it' -r
complete -c csv2json -l skip-rows -d 'Pass over N lines above the header, blank ones too' -r
complete -c csv2json -l header -d 'Column names for a file that has no header row' -r
complete -c csv2json -l empty -d 'What an empty cell becomes' -r -f -a "null\t''
string\t''
omit\t''"
complete -c csv2json -l type -d 'Convert to int, float, bool, json or date:PATTERN' -r
complete -c csv2json -l from -d 'Work on these queues, and pass other FlowFiles through [default: main]' -r
complete -c csv2json -l to -d 'Send a relationship, by default the first, to these queues; may be repeated' -r
complete -c csv2json -l terminate -d 'Drop this relationship on purpose; may be repeated' -r
complete -c csv2json -s a -l attr -d 'Set an attribute on each incoming FlowFile' -r
complete -c csv2json -l failure -d 'Keep what fails in this folder' -r
complete -c csv2json -l max-buffer -d 'The most that one line, text, record, element or result may take in memory' -r
complete -c csv2json -l generate -d 'Print the man page or a shell completion' -r -f -a "man\t''
bash\t''
zsh\t''
fish\t''"
complete -c csv2json -l ndjson -d 'Write one object per line instead of an array'
complete -c csv2json -l ragged -d 'Keep extra cells rather than fail their row'
complete -c csv2json -l no-header -d 'Name the columns column_1, column_2...'
complete -c csv2json -l infer -d 'Convert columns that are all numbers or booleans'
complete -c csv2json -l decimal-comma -d 'Numbers are written like 1.234,5'
complete -c csv2json -l decimal-point -d 'Numbers are written like 1,234.5'
complete -c csv2json -s F -l framed -d 'Write a FlowFile stream, whatever the input is'
complete -c csv2json -s P -l plain -d 'Write content alone, whatever the input is'
complete -c csv2json -l raw-input -d 'Take input as one plain FlowFile even if it starts like a stream'
complete -c csv2json -s v -l verbose -d 'Log each FlowFile and a closing count'
complete -c csv2json -l progress -d 'Draw a progress bar when standard error is a terminal'
complete -c csv2json -s h -l help -d 'Print help; --help has every option, and examples'
complete -c csv2json -s V -l version -d 'Print the version'
