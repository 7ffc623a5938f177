complete -c updateattribute -l delete -d 'Delete the incoming attributes whose whole name matches; may be repeated' -r
complete -c updateattribute -l from -d 'Work on these queues, and pass other FlowFiles through [default: main]' -r
complete -c updateattribute -l to -d 'Send a relationship, by default the first, to these queues; may be repeated' -r
complete -c updateattribute -l terminate -d 'Drop this relationship on purpose; may be repeated' -r
complete -c updateattribute -s a -l attr -d 'Set an attribute on each incoming FlowFile' -r
complete -c updateattribute -l failure -d 'Keep what fails in this folder' -r
complete -c updateattribute -l max-buffer -d 'The most that one line, text, record, element or result may take in memory' -r
complete -c updateattribute -l generate -d 'Print the man page or a shell completion' -r -f -a "man\t''
bash\t''
zsh\t''
fish\t''"
complete -c updateattribute -s F -l framed -d 'Write a FlowFile stream, which keeps attributes, whatever the input is'
complete -c updateattribute -s P -l plain -d 'Write content alone, whatever the input is'
complete -c updateattribute -l raw-input -d 'Take input as one plain FlowFile, even if it starts like a stream or an archive'
complete -c updateattribute -s v -l verbose -d 'Log each FlowFile and a closing count'
complete -c updateattribute -l progress -d 'Draw a progress bar when standard error is a terminal'
complete -c updateattribute -s h -l help -d 'Print help; --help has every option, and examples'
complete -c updateattribute -s V -l version -d 'Print the version'
