complete -c updaterecord -l format -d 'The format of the content [default: JSON if it starts or is named so, else CSV]' -r -f -a "csv\t''
json\t''"
complete -c updaterecord -s d -l delimiter -d 'A character, or tab [default: one of , ; tab |]' -r
complete -c updaterecord -l quote -d 'The quote character, or none' -r
complete -c updaterecord -l charset -d 'The encoding, if no mark tells it' -r
complete -c updaterecord -l skip-rows -d 'Pass over N lines above the header, blank ones too' -r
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
complete -c updaterecord -l ragged -d 'Keep extra cells rather than fail their row'
complete -c updaterecord -s F -l framed -d 'Write a FlowFile stream, whatever the input is'
complete -c updaterecord -s P -l plain -d 'Write content alone, whatever the input is'
complete -c updaterecord -l raw-input -d 'Take input as one plain FlowFile even if it starts like a stream'
complete -c updaterecord -s v -l verbose -d 'Log each FlowFile and a closing count'
complete -c updaterecord -l progress -d 'Draw a progress bar when standard error is a terminal'
complete -c updaterecord -s h -l help -d 'Print help; --help has every option, and examples'
complete -c updaterecord -s V -l version -d 'Print the version'
