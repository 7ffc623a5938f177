complete -c json2csv -s d -l delimiter -d 'The separator: a character, or tab' -r
complete -c json2csv -l type -d 'Convert to int, float, bool, json, date:PATTERN or string' -r
complete -c json2csv -l schema -d 'Take types and defaults from an Avro schema, given as a file or as text' -r
complete -c json2csv -l keep -d 'Keep only these fields, in this order' -r
complete -c json2csv -l drop -d 'Leave out these fields' -r
complete -c json2csv -l rename -d 'Rename a field; may be repeated' -r
complete -c json2csv -l where -d 'Keep only records for which this is true' -r
complete -c json2csv -l null-string -d 'Text that stands for null, such as NA; may be repeated' -r
complete -c json2csv -l timezone -d 'The zone of times that name none, such as Europe/Oslo; they then come out in UTC' -r
complete -c json2csv -l first-year -d 'The earliest year that two digits can mean' -r
complete -c json2csv -l charset -d 'The encoding of the input, unless there is a byte order mark [default: UTF-8]' -r
complete -c json2csv -l from -d 'Work on these queues, and pass other FlowFiles through [default: main]' -r
complete -c json2csv -l to -d 'Send a relationship, by default the first, to these queues; may be repeated' -r
complete -c json2csv -l terminate -d 'Drop this relationship on purpose; may be repeated' -r
complete -c json2csv -s a -l attr -d 'Set an attribute on each incoming FlowFile' -r
complete -c json2csv -l failure -d 'Keep what fails in this folder' -r
complete -c json2csv -l max-buffer -d 'The most that one line, text, record, element or result may take in memory' -r
complete -c json2csv -l generate -d 'Print the man page or a shell completion' -r -f -a "man\t''
bash\t''
zsh\t''
fish\t''"
complete -c json2csv -l quote-all -d 'Put quotes around every cell'
complete -c json2csv -l no-header -d 'Write no header row'
complete -c json2csv -l excel -d 'Add a byte order mark, and keep text from being a formula'
complete -c json2csv -l decimal-comma -d 'Numbers are written like 1.234,5'
complete -c json2csv -l decimal-point -d 'Numbers are written like 1,234.5'
complete -c json2csv -l keep-name -d 'Leave filename as it is'
complete -c json2csv -s F -l framed -d 'Write a FlowFile stream, which keeps attributes, whatever the input is'
complete -c json2csv -s P -l plain -d 'Write content alone, whatever the input is'
complete -c json2csv -l raw-input -d 'Take input as one plain FlowFile, even if it starts like a stream or an archive'
complete -c json2csv -s v -l verbose -d 'Log each FlowFile and a closing count'
complete -c json2csv -l progress -d 'Draw a progress bar when standard error is a terminal'
complete -c json2csv -s h -l help -d 'Print help; --help has every option, and examples'
complete -c json2csv -s V -l version -d 'Print the version'
