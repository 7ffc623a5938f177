complete -c splitrecord -s n -l records -d 'The most records in a piece' -r
complete -c splitrecord -l format -d 'The format of the content [default: JSON if it starts or is named so, else CSV]' -r -f -a "csv\t''
json\t''"
complete -c splitrecord -s d -l delimiter -d 'The separator, or the word tab [default: detected]' -r
complete -c splitrecord -l quote -d 'The quote character, or none [default: "]' -r
complete -c splitrecord -l escape -d 'The character that makes the next one ordinary, such as \\, or none' -r
complete -c splitrecord -l comment -d 'Skip lines that start with this' -r
complete -c splitrecord -l charset -d 'The encoding, unless there is a byte order mark [default: UTF-8]' -r
complete -c splitrecord -l skip-rows -d 'Skip N lines above the header; auto detects how many' -r
complete -c splitrecord -l skip-footer -d 'Skip the last N lines, such as totals' -r
complete -c splitrecord -l header -d 'Column names for a file that has no header row' -r
complete -c splitrecord -l type -d 'Convert to int, float, bool, json, date:PATTERN or string' -r
complete -c splitrecord -l schema -d 'Take types and defaults from an Avro schema, given as a file or as text' -r
complete -c splitrecord -l keep -d 'Keep only these fields, in this order' -r
complete -c splitrecord -l drop -d 'Leave out these fields' -r
complete -c splitrecord -l rename -d 'Rename a field; may be repeated' -r
complete -c splitrecord -l where -d 'Keep only records for which this is true' -r
complete -c splitrecord -l null-string -d 'Text that stands for null, such as NA; may be repeated' -r
complete -c splitrecord -l timezone -d 'The zone of times that name none, such as Europe/Oslo; they then come out in UTC' -r
complete -c splitrecord -l first-year -d 'The earliest year that two digits can mean' -r
complete -c splitrecord -l from -d 'Work on these queues, and pass other FlowFiles through [default: main]' -r
complete -c splitrecord -l to -d 'Send a relationship, by default the first, to these queues; may be repeated' -r
complete -c splitrecord -l terminate -d 'Drop this relationship on purpose; may be repeated' -r
complete -c splitrecord -s a -l attr -d 'Set an attribute on each incoming FlowFile' -r
complete -c splitrecord -l failure -d 'Keep what fails in this folder' -r
complete -c splitrecord -l max-buffer -d 'The most that one line, text, record, element or result may take in memory' -r
complete -c splitrecord -l generate -d 'Print the man page or a shell completion' -r -f -a "man\t''
bash\t''
zsh\t''
fish\t''"
complete -c splitrecord -l trim -d 'Remove white space around each cell'
complete -c splitrecord -l no-header -d 'The file has no header row: name the columns column_1, column_2... or as --schema does'
complete -c splitrecord -l ragged -d 'Accept rows with extra cells, and short rows without a warning'
complete -c splitrecord -l strict -d 'Fail a file that would get a warning about how it was read'
complete -c splitrecord -l decimal-comma -d 'Numbers are written like 1.234,5'
complete -c splitrecord -l decimal-point -d 'Numbers are written like 1,234.5'
complete -c splitrecord -l nest -d 'In JSON, make the key a.b the key b of an object a'
complete -c splitrecord -l no-final-newline -d 'End JSON without a line end, as NiFi does'
complete -c splitrecord -s F -l framed -d 'Write a FlowFile stream, which keeps attributes, whatever the input is'
complete -c splitrecord -s P -l plain -d 'Write content alone, whatever the input is'
complete -c splitrecord -l raw-input -d 'Take input as one plain FlowFile, even if it starts like a stream or an archive'
complete -c splitrecord -s v -l verbose -d 'Log each FlowFile and a closing count'
complete -c splitrecord -l progress -d 'Draw a progress bar when standard error is a terminal'
complete -c splitrecord -s h -l help -d 'Print help; --help has every option, and examples'
complete -c splitrecord -s V -l version -d 'Print the version'
