complete -c updaterecord -l type -d 'Convert to int, float, bool, json, date:PATTERN or string' -r
complete -c updaterecord -l schema -d 'Take types and defaults from an Avro schema, given as a file or as text' -r
complete -c updaterecord -l keep -d 'Keep only these fields, in this order' -r
complete -c updaterecord -l drop -d 'Leave out these fields' -r
complete -c updaterecord -l rename -d 'Rename a field; may be repeated' -r
complete -c updaterecord -l where -d 'Keep only records for which this is true' -r
complete -c updaterecord -l format -d 'The format of the content [default: JSON if it starts or is named so, else CSV]' -r -f -a "csv\t''
json\t''"
complete -c updaterecord -s d -l delimiter -d 'The separator, or the word tab [default: detected]' -r
complete -c updaterecord -l quote -d 'The quote character, or none [default: "]' -r
complete -c updaterecord -l escape -d 'The character that makes the next one ordinary, such as \\, or none' -r
complete -c updaterecord -l comment -d 'Skip lines that start with this' -r
complete -c updaterecord -l charset -d 'The encoding, unless there is a byte order mark [default: UTF-8]' -r
complete -c updaterecord -l skip-rows -d 'Skip N lines above the header; auto detects how many' -r
complete -c updaterecord -l skip-footer -d 'Skip the last N lines, such as totals' -r
complete -c updaterecord -l header -d 'Column names for a file that has no header row' -r
complete -c updaterecord -l null-string -d 'Text that stands for null, such as NA; may be repeated' -r
complete -c updaterecord -l timezone -d 'The zone of times that name none, such as Europe/Oslo; they then come out in UTC' -r
complete -c updaterecord -l first-year -d 'The earliest year that two digits can mean' -r
complete -c updaterecord -l from -d 'Work on these queues, and pass other FlowFiles through [default: main]' -r
complete -c updaterecord -l to -d 'Send a relationship, by default the first, to these queues; may be repeated' -r
complete -c updaterecord -l terminate -d 'Drop this relationship on purpose; may be repeated' -r
complete -c updaterecord -s a -l attr -d 'Set an attribute on each incoming FlowFile' -r
complete -c updaterecord -l failure -d 'Keep what fails in this folder' -r
complete -c updaterecord -l max-buffer -d 'The most that one line, text, record, element or result may take in memory' -r
complete -c updaterecord -l generate -d 'Print the man page or a shell completion' -r -f -a "man\t''
bash\t''
zsh\t''
fish\t''"
complete -c updaterecord -l record-path -d 'Each EXPR is a RecordPath, such as concat(/a, /b)'
complete -c updaterecord -s i -l in-place -d 'Rewrite each FILE, unless a record in it fails'
complete -c updaterecord -l trim -d 'Remove white space around each cell'
complete -c updaterecord -l no-header -d 'The file has no header row: name the columns column_1, column_2... or as --schema does'
complete -c updaterecord -l ragged -d 'Accept rows with extra cells, and short rows without a warning'
complete -c updaterecord -l strict -d 'Fail a file that would get a warning about how it was read'
complete -c updaterecord -l decimal-comma -d 'Numbers are written like 1.234,5'
complete -c updaterecord -l decimal-point -d 'Numbers are written like 1,234.5'
complete -c updaterecord -l nest -d 'In JSON, make the key a.b the key b of an object a'
complete -c updaterecord -l ndjson -d 'Write JSON as one object per line'
complete -c updaterecord -l array -d 'Write JSON as one array'
complete -c updaterecord -l no-final-newline -d 'End JSON without a line end, as NiFi does'
complete -c updaterecord -s F -l framed -d 'Write a FlowFile stream, which keeps attributes, whatever the input is'
complete -c updaterecord -s P -l plain -d 'Write content alone, whatever the input is'
complete -c updaterecord -l raw-input -d 'Take input as one plain FlowFile, even if it starts like a stream or an archive'
complete -c updaterecord -s v -l verbose -d 'Log each FlowFile and a closing count'
complete -c updaterecord -l progress -d 'Draw a progress bar when standard error is a terminal'
complete -c updaterecord -s h -l help -d 'Print help; --help has every option, and examples'
complete -c updaterecord -s V -l version -d 'Print the version'
