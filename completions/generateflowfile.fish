complete -c generateflowfile -l count -d 'How many FlowFiles to make' -r
complete -c generateflowfile -l size -d 'Fill each with this many random letters and digits' -r
complete -c generateflowfile -l from -d 'Work on these queues, and pass other FlowFiles through [default: main]' -r
complete -c generateflowfile -l to -d 'Send a relationship, by default the first, to these queues; may be repeated' -r
complete -c generateflowfile -l terminate -d 'Drop this relationship on purpose; may be repeated' -r
complete -c generateflowfile -s a -l attr -d 'Set an attribute on each incoming FlowFile' -r
complete -c generateflowfile -l failure -d 'Keep what fails in this folder' -r
complete -c generateflowfile -l max-buffer -d 'The most that one line, text, record, element or result may take in memory' -r
complete -c generateflowfile -l generate -d 'Print the man page or a shell completion' -r -f -a "man\t''
bash\t''
zsh\t''
fish\t''"
complete -c generateflowfile -l binary -d 'Make those bytes of any value'
complete -c generateflowfile -l receipts -d 'Follow the FlowFiles with a receipt, for ackfile'
complete -c generateflowfile -s F -l framed -d 'Write a FlowFile stream, which keeps attributes, whatever the input is'
complete -c generateflowfile -s P -l plain -d 'Write content alone, whatever the input is'
complete -c generateflowfile -l raw-input -d 'Take input as one plain FlowFile, even if it starts like a stream or an archive'
complete -c generateflowfile -s v -l verbose -d 'Log each FlowFile and a closing count'
complete -c generateflowfile -l progress -d 'Draw a progress bar when standard error is a terminal'
complete -c generateflowfile -s h -l help -d 'Print help; --help has every option, and examples'
complete -c generateflowfile -s V -l version -d 'Print the version'
