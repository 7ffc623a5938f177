complete -c routeonattribute -l when -d 'Send a copy to the queue NAME if EXPR is true; may be repeated' -r
complete -c routeonattribute -l route -d 'Keep a copy in DIR if this expression is true; may be repeated' -r
complete -c routeonattribute -l unmatched -d 'Keep what matches nothing in this folder' -r -F
complete -c routeonattribute -l from -d 'Work on these queues, and pass other FlowFiles through [default: main]' -r
complete -c routeonattribute -l to -d 'Send a relationship, by default the first, to these queues; may be repeated' -r
complete -c routeonattribute -l terminate -d 'Drop this relationship on purpose; may be repeated' -r
complete -c routeonattribute -s a -l attr -d 'Set an attribute on each incoming FlowFile' -r
complete -c routeonattribute -l failure -d 'Keep what fails in this folder' -r
complete -c routeonattribute -l max-buffer -d 'The most that one line, text, record, element or result may take in memory' -r
complete -c routeonattribute -l generate -d 'Print the man page or a shell completion' -r -f -a "man\t''
bash\t''
zsh\t''
fish\t''"
complete -c routeonattribute -l invert -d 'Pass on those for which EXPR is false instead'
complete -c routeonattribute -s F -l framed -d 'Write a FlowFile stream, which keeps attributes, whatever the input is'
complete -c routeonattribute -s P -l plain -d 'Write content alone, whatever the input is'
complete -c routeonattribute -l raw-input -d 'Take input as one plain FlowFile, even if it starts like a stream or an archive'
complete -c routeonattribute -s v -l verbose -d 'Log each FlowFile and a closing count'
complete -c routeonattribute -l progress -d 'Draw a progress bar when standard error is a terminal'
complete -c routeonattribute -s h -l help -d 'Print help; --help has every option, and examples'
complete -c routeonattribute -s V -l version -d 'Print the version'
