complete -c csv2json -s d -l delimiter -d 'The separator, or the word tab [default: detected]' -r
complete -c csv2json -l quote -d 'The quote character, or none [default: "]' -r
complete -c csv2json -l escape -d 'The character that makes the next one ordinary, such as \\, or none' -r
complete -c csv2json -l comment -d 'Skip lines that start with this' -r
complete -c csv2json -l charset -d 'The encoding, unless there is a byte order mark [default: UTF-8]' -r
complete -c csv2json -l skip-rows -d 'Skip N lines above the header; auto detects how many' -r
complete -c csv2json -l skip-footer -d 'Skip the last N lines, such as totals' -r
complete -c csv2json -l header -d 'Column names for a file that has no header row' -r
complete -c csv2json -l empty -d 'What an empty cell becomes' -r -f -a "null\t''
string\t''
omit\t''"
complete -c csv2json -l type -d 'Convert to int, float, bool, json, date:PATTERN or string' -r
complete -c csv2json -l schema -d 'Take types and defaults from an Avro schema, given as a file or as text' -r
complete -c csv2json -l keep -d 'Keep only these fields, in this order' -r
complete -c csv2json -l drop -d 'Leave out these fields' -r
complete -c csv2json -l rename -d 'Rename a field; may be repeated' -r
complete -c csv2json -l where -d 'Keep only records for which this is true' -r
complete -c csv2json -l null-string -d 'Text that stands for null, such as NA; may be repeated' -r
complete -c csv2json -l timezone -d 'The zone of times that name none, such as Europe/Oslo; they then come out in UTC' -r
complete -c csv2json -l first-year -d 'The earliest year that two digits can mean' -r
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
complete -c csv2json -l trim -d 'Remove white space around each cell'
complete -c csv2json -l no-header -d 'The file has no header row: name the columns column_1, column_2... or as --schema does'
complete -c csv2json -l ragged -d 'Accept rows with extra cells, and short rows without a warning'
complete -c csv2json -l strict -d 'Fail a file that would get a warning about how it was read'
complete -c csv2json -l infer -d 'Convert columns that are all numbers or booleans'
complete -c csv2json -l decimal-comma -d 'Numbers are written like 1.234,5'
complete -c csv2json -l decimal-point -d 'Numbers are written like 1,234.5'
complete -c csv2json -l nest -d 'Make the column a.b the key b of an object a'
complete -c csv2json -l keep-name -d 'Leave filename as it is'
complete -c csv2json -l no-final-newline -d 'End the result without a line end, as NiFi does'
complete -c csv2json -s F -l framed -d 'Write a FlowFile stream, which keeps attributes, whatever the input is'
complete -c csv2json -s P -l plain -d 'Write content alone, whatever the input is'
complete -c csv2json -l raw-input -d 'Take input as one plain FlowFile, even if it starts like a stream or an archive'
complete -c csv2json -s v -l verbose -d 'Log each FlowFile and a closing count'
complete -c csv2json -l progress -d 'Draw a progress bar when standard error is a terminal'
complete -c csv2json -s h -l help -d 'Print help; --help has every option, and examples'
complete -c csv2json -s V -l version -d 'Print the version'
